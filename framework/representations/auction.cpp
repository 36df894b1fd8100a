#include <ballast/core/error.hpp>
#include <ballast/core/random.hpp>
#include <ballast/representations/matching.hpp>

#if BALLAST_HAS_HERA
#include <wasserstein.h>
#endif

#include <algorithm>
#include <cmath>

namespace ballast::matching {

#if BALLAST_HAS_HERA
double compute_wasserstein_by_auction(const Points& a, const Points& b, double p, double internal_p,
                                      double relative_error) {
  hera::AuctionParams<double> parameters{};
  parameters.wasserstein_power = p;
  parameters.internal_p = internal_p == infinity ? hera::get_infinity<double>() : internal_p;
  parameters.delta = relative_error;
  // The initial epsilon is the mean cost of matching a bar to the diagonal, not the scale of the
  // whole diagram.
  double total_cost = 0;
  double max_cost = 0;
  for (const Points* points : {&a, &b}) {
    for (const auto& [birth, death] : *points) {
      const double cost = std::pow((death - birth) / 2, p);
      total_cost += cost;
      max_cost = std::max(max_cost, cost);
    }
  }

  parameters.initial_epsilon = divide_as_double(total_cost, a.size() + b.size());
  // Each phase divides epsilon, the minimum bid increment. Far below `min_epsilon` it is lost in
  // the rounding of prices, and an auction between nearly equal diagrams does not terminate.
  const double min_epsilon = 1e-14 * max_cost;
  parameters.max_num_phases =
      1 + static_cast<int>(std::log(parameters.initial_epsilon / min_epsilon) /
                           std::log(parameters.epsilon_common_ratio));
  parameters.tolerate_max_iter_exceeded = true;
  // Points bid in input order, and adjacent points that bid consecutively only outbid one another.
  const auto shuffle_points = [](Points points) {
    Random(Seed(0)).shuffle(points);
    return points;
  };
  return hera::wasserstein_dist(shuffle_points(a), shuffle_points(b), parameters);
}
#else
double compute_wasserstein_by_auction(const Points& a, const Points& b, double /*p*/,
                                      double /*internal_p*/, double /*relative_error*/) {
  throw InputError(
      "diagrams of {} and {} bars exceed the work limit of exact matching, so their Wasserstein "
      "distance needs Hera, which this build lacks; install libhera-dev and rebuild, or use "
      "sliced_wasserstein",
      a.size(), b.size());
}
#endif

}  // namespace ballast::matching
