#include <ballast/statistics/clustering.hpp>

#include "statistics/planar_points.hpp"
#include "support/support.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Returns the cost of the two clusters whose members are the set and the unset bits of `mask`.
double compute_bipartition_cost(const PlanarPoints& points, size_t mask, ClusterMethod method) {
  double total = 0;
  for (const size_t side : {0, 1}) {
    PlanarPoints members;
    for (size_t i = 0; i < points.size(); ++i) {
      if ((mask >> i & 1) == side) members.push_back(points[i]);
    }
    PlanarPoints centres = members;
    if (method == ClusterMethod::k_means) {
      centres = {{0, 0}};
      for (const auto& [x, y] : members) {
        centres[0].first += divide_as_double(x, members.size());
        centres[0].second += divide_as_double(y, members.size());
      }
    }
    double min_cost = infinity;
    for (const auto& [u, v] : centres) {
      double cost = 0;
      for (const auto& [x, y] : members)
        cost += std::pow(std::hypot(x - u, y - v), method == ClusterMethod::k_means ? 2 : 1);
      min_cost = std::min(min_cost, cost);
    }
    total += min_cost;
  }
  return total;
}

}  // namespace

BOOST_AUTO_TEST_CASE(clustering_cost_matches_exhaustive_search) {
  Random random(Seed(1));
  for (size_t trial = 0; trial < 10; ++trial) {
    const auto method = trial % 2 == 0 ? ClusterMethod::k_means : ClusterMethod::k_medoids;
    PlanarPoints points;
    add_planar_blob(points, 0, 9, random);
    double expected = infinity;
    for (size_t mask = 1; mask < 256; ++mask)
      expected = std::min(expected, compute_bipartition_cost(points, mask, method));
    const Matrix distances = make_planar_distances(points);
    const Clustering clustering =
        select_clustering({}, distances, method, std::vector<size_t>{2}, 10, Seed(1)).clustering;
    double actual = 0;
    for (size_t i = 0; i < points.size(); ++i) {
      const DoubleVector row = clustering.compute_centre_distances(distances.get_row(i));
      actual += std::pow(row[clustering.assignments[i]], method == ClusterMethod::k_means ? 2 : 1);
    }
    check_near(actual, expected, 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(distant_outlier_does_not_hide_clusters) {
  Random random(Seed(2));
  PlanarPoints points;
  add_planar_blob(points, 1000, 1, random);
  add_planar_blob(points, 0, 15, random);
  add_planar_blob(points, 12, 20, random);
  std::vector<size_t> expected(36, 0);
  std::fill_n(expected.begin(), 16, 1);
  expected[0] = 2;
  for (const ClusterMethod method : {ClusterMethod::k_means, ClusterMethod::k_medoids}) {
    const ClusterSelection selection = select_clustering(
        {}, make_planar_distances(points), method, std::vector<size_t>{2, 3, 4, 5}, 3, Seed(1));
    BOOST_TEST(selection.clustering.assignments == expected);
  }
}

BOOST_AUTO_TEST_CASE(adjusted_rand_index_matches_hand_computation) {
  // The partitions have 1 common pair of 6, and 2 and 1 pairs: (1 - 1/3) / (3/2 - 1/3).
  using Indices = std::vector<size_t>;
  check_near(compute_adjusted_rand_index(Indices{0, 0, 1, 1}, Indices{0, 0, 1, 2}), 4.0 / 7);
  check_near(compute_adjusted_rand_index(Indices{0, 0, 1}, Indices{5, 5, 2}), 1);
}
