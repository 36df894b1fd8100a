#include <ballast/topology/alpha_complex.hpp>

#include <CGAL/Epeck_d.h>
#include <gudhi/Alpha_complex.h>
#include <gudhi/Persistent_cohomology.h>
#include <gudhi/Simplex_tree.h>

namespace ballast {

std::vector<Bars> compute_alpha_bars(const Measure& cloud, size_t max_dimension) {
  // An exact kernel is required: inexact circumcentres give slivers arbitrary radii.
  using Kernel = CGAL::Epeck_d<CGAL::Dynamic_dimension_tag>;
  using Complex = Gudhi::Simplex_tree<>;
  namespace cohomology = Gudhi::persistent_cohomology;

  std::vector<Kernel::Point_d> points;
  points.reserve(cloud.size());
  for (size_t i = 0; i < cloud.size(); ++i) {
    points.emplace_back(cloud.get_point(i).begin(), cloud.get_point(i).end());
  }
  Complex complex;
  Gudhi::alpha_complex::Alpha_complex<Kernel>(points).create_complex(complex, infinity, true);
  cohomology::Persistent_cohomology<Complex, cohomology::Field_Zp> persistence(complex, true);
  persistence.init_coefficients(2);
  persistence.compute_persistent_cohomology();

  std::vector<Bars> bars(max_dimension + 1);
  for (int dimension = 0; std::cmp_less_equal(dimension, max_dimension); ++dimension) {
    for (const auto& [birth, death] : persistence.intervals_in_dimension(dimension)) {
      bars[dimension].push_back({birth, death});
    }
  }
  return bars;
}

}  // namespace ballast
