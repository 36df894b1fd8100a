#include <ballast/representations/matching.hpp>

#include <gudhi/Bottleneck.h>

namespace ballast::matching {

double compute_bottleneck_by_bisection(const Points& a, const Points& b) {
  // GUDHI's default tolerance bisects to machine precision and, unlike its exact algorithm, does
  // not enumerate all pairs.
  return Gudhi::persistence_diagram::bottleneck_distance(a, b);
}

}  // namespace ballast::matching
