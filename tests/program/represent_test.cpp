#include "program/analysis_fixtures.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(represent_test)

BOOST_FIXTURE_TEST_CASE(represent_stores_vectors_means_and_bands, CliFixture) {
  write_diagrams(*this);
  write_file("a.yaml",
             "experiment: represent\ndataset: {type: files, path: first}\n"
             "representation: {type: betti_curve, nodes: 3}\n");
  run("run a.yaml --out one");
  run("run a.yaml --out four", 4);
  BOOST_TEST(have_equal_results("one", "four"));
  const DataTree result = read_results("one", "cases/0");
  BOOST_TEST(result.get_doubles("vectors") == (DoubleVector{2, 0, 0, 1, 0, 0, 2, 2, 1}));
  BOOST_TEST(result.get_doubles("class_means") == (DoubleVector{1.5, 0, 0, 2, 2, 1}));
  // The 0.975 quantiles of t with one degree of freedom, and of the normal distribution.
  check_near(result.get_doubles("band_half_widths"),
             {0.5 * std::sqrt(2) * 12.7062047 / 1.95996398, infinity}, 1e-6);
  BOOST_TEST(result.get_strings("summary_names")[0] == "H0_bars");
  BOOST_TEST(result.get_doubles("summaries")[0] == 2);
  run("run a.yaml --out single --set dataset.path=second");
  BOOST_TEST(read_results("single", "cases/0").get_strings("classes") == StringVector{"x"});
  check_fails("run a.yaml --set representation=fisher", {"does not produce a fixed-length vector"},
              2);
  check_fails("run a.yaml --set 'representation.range=[2, 1]'", {"with low < high"});
}

BOOST_AUTO_TEST_SUITE_END()
