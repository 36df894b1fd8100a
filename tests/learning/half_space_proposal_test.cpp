#include <ballast/learning/candidate_regions.hpp>
#include <ballast/parallel/collectives.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include "support/support.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Series of unequal lengths, whose offsets are much larger than their variation.
std::vector<Item> make_offset_series() {
  Random random{Seed(1)};
  std::vector<Item> items;
  for (size_t i = 0; i < 12; ++i) {
    Measure series{2};
    while (series.size() < 6 * i) series.add({1e9 + random.normal(), 1e-3 * random.normal()});
    items.push_back(make_item("series", std::move(series)));
  }
  return items;
}

CandidateRegions propose_filters(const Communicator& communicator, const std::vector<Item>& items,
                                 Kind kind = Kind::series) {
  DistributedItems distributed{communicator, {{"series", kind, {"a", "b"}}}};
  const Range local_range = own_share(communicator, items.size());
  for (size_t i = local_range.begin; i < local_range.end; ++i)
    distributed.local_items.push_back(&items[i]);
  return propose_regions(distributed,
                         {.weightings = {Weighting::mass},
                          .half_space_count = 40,
                          .filter_count = 400,
                          .excess_fraction = 0.3},
                         Seed(1));
}

}  // namespace

BOOST_AUTO_TEST_CASE(proposed_half_spaces_are_independent_of_rank_count) {
  const std::vector<Item> items = make_offset_series();
  BOOST_CHECK(propose_filters(Communicator::world(), items).regions ==
              propose_filters(Communicator(), items).regions);
}

BOOST_AUTO_TEST_CASE(proposed_half_spaces_separate_series_with_large_offsets) {
  const std::vector<Item> items = make_offset_series();
  const auto [space, regions] = propose_filters(Communicator(), items);
  std::vector<bool> is_partly_filled(regions.size());
  const MassEvaluator evaluator(space, regions);
  for (const Item& item : items) {
    const std::vector<float> masses = evaluator.evaluate(item);
    for (size_t r = 0; r < regions.size(); ++r) {
      if (masses[r] > 0 && masses[r] != item.get("series").compute_mass())
        is_partly_filled[r] = true;
    }
  }
  BOOST_TEST(std::ranges::count(is_partly_filled, true) > 350);
}

BOOST_AUTO_TEST_CASE(filters_without_series_channel_are_rejected) {
  check_throws_input_error(
      [] { std::ignore = propose_filters(Communicator(), make_offset_series(), Kind::cloud); },
      {"'filters'", "series"});
}
