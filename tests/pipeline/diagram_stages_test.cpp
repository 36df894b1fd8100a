#include "pipeline/stage_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(diagram_stages_commute_with_birth_persistence) {
  check_diagram_equals(make_diagrams().run_stages("birth_persistence")["H1"], {{0, 1}, {2, 2, 5}});
  const StageFixture with_late_births =
      make_diagrams().with_channel(make_diagram_channel("H2", "radius"),
                                   Measure{2, {1, 2, 1, infinity, 3, infinity}, {1, 1, 1}});
  for (const std::string stage :
       {"persistence_weight", "infinite_bars", "{type: infinite_bars, cap: 2}",
        "{type: infinite_bars, cap: largest}"}) {
    BOOST_CHECK(with_late_births.run_stages(stage + ", birth_persistence").item ==
                with_late_births.run_stages("birth_persistence, " + stage).item);
  }
  check_diagram_equals(with_late_births.run_stages("{type: infinite_bars, cap: 2}")["H2"],
                       {{1, 2, 2}});
}

BOOST_AUTO_TEST_CASE(infinite_bars_drops_by_default) {
  check_diagram_equals(make_diagrams().run_stages("infinite_bars")["H0"], {{0, 1, 2}, {0, 3}});
}

BOOST_AUTO_TEST_CASE(infinite_bars_caps_at_largest_value_of_same_unit) {
  const StageFixture mixed =
      make_diagrams().with_channel(make_diagram_channel("other", "hks"), Measure{2, {0, 9}, {1}});
  check_diagram_equals(mixed.run_stages("{type: infinite_bars, cap: largest}")["H0"],
                       {{0, 1, 2}, {0, 3}, {0, 4}});
}

BOOST_AUTO_TEST_CASE(most_persistent_counts_multiplicity) {
  const StageFixture kept = make_diagrams().run_stages("{type: most_persistent, points: 3}");
  check_diagram_equals(kept["H0"], {{0, 1}, {0, 3}, {0, infinity}});
  check_diagram_equals(kept["H1"], {{2, 4, 3}});
}
