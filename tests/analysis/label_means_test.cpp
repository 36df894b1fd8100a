#include <ballast/analysis/label_means.hpp>

#include "support/support.hpp"

using namespace ballast;

BOOST_AUTO_TEST_CASE(compute_label_means_averages_each_label) {
  const std::vector<ItemMetadata> items{{"0", "a"}, {"1", "b"}, {"2", "a"}, {"3", ""}};
  BOOST_TEST((compute_label_means(items, DoubleVector{1, 5, 3, 7}) ==
              LabelMeans{{"", 7}, {"a", 2}, {"b", 5}}));
}

BOOST_AUTO_TEST_CASE(compute_label_means_pools_continuous_labels) {
  std::vector<ItemMetadata> items;
  for (size_t i = 0; i < 11; ++i) items.push_back({"", std::to_string(i) + ".5"});
  BOOST_TEST((compute_label_means(items, DoubleVector(11, 2)) == LabelMeans{{"", 2}}));
}
