#include "topology/oracles.hpp"

#include <Eigen/Eigenvalues>
// GUDHI 3.7 uses std::cout without including it.
#include <iostream>
// GUDHI's periodic cubical complexes, which are not needed here, do not compile with Clang.
#define BITMAP_CUBICAL_COMPLEX_PERIODIC_BOUNDARY_CONDITIONS_BASE_H_
#include <gudhi/Bitmap_cubical_complex.h>
#include <gudhi/Persistent_cohomology.h>
#include <gudhi/Simplex_tree.h>

namespace ballast::oracle {
namespace {

using Complex = Gudhi::Simplex_tree<>;

// Calls `visit(dimension, birth, death)` for each bar.
template <class FilteredComplex, class Visitor>
void for_each_bar(FilteredComplex& complex, const Visitor& visit) {
  namespace cohomology = Gudhi::persistent_cohomology;
  cohomology::Persistent_cohomology<FilteredComplex, cohomology::Field_Zp> persistence(complex,
                                                                                       true);
  persistence.init_coefficients(2);
  persistence.compute_persistent_cohomology();
  for (const auto& [birth, death, field] : persistence.get_persistent_pairs()) {
    visit(complex.dimension(birth), complex.filtration(birth), complex.filtration(death));
  }
}

template <class FilteredComplex>
std::vector<Bars> compute_bars(size_t max_dimension, FilteredComplex& complex) {
  std::vector<Bars> bars(max_dimension + 1);
  for_each_bar(complex, [&](size_t dimension, double birth, double death) {
    if (dimension <= max_dimension) bars[dimension].push_back({birth, death});
  });
  return bars;
}

Eigen::MatrixXd compute_normalised_laplacian(const Graph& graph) {
  const std::vector<size_t> degrees = graph.compute_degrees();
  const auto size = checked_cast<Eigen::Index>(degrees.size());
  Eigen::MatrixXd laplacian = Eigen::MatrixXd::Zero(size, size);
  for (const auto [a, b] : graph.get_edges()) {
    laplacian(a, a) = laplacian(b, b) = 1;
    laplacian(a, b) = laplacian(b, a) = -1 / std::sqrt(degrees[a] * degrees[b]);
  }
  return laplacian;
}

}  // namespace

std::vector<Bars> compute_extended_bars(const Graph& graph, std::span<const double> values) {
  Complex complex;
  for (size_t i = 0; i < values.size(); ++i)
    complex.insert_simplex({checked_cast<int>(i)}, values[i]);
  for (const auto [a, b] : graph.get_edges())
    complex.insert_simplex({checked_cast<int>(a), checked_cast<int>(b)});
  const auto range = complex.extend_filtration();
  std::vector<Bars> bars_by_type(4);
  for_each_bar(complex, [&](int dimension, double birth, double death) {
    if (death == infinity) return;
    const auto [first, birth_type] = complex.decode_extended_filtration(birth, range);
    const auto [second, death_type] = complex.decode_extended_filtration(death, range);
    bars_by_type.at(dimension + (birth_type == death_type ? 0 : 2))
        .push_back({std::min(first, second), std::max(first, second)});
  });
  return bars_by_type;
}

std::vector<double> compute_heat_kernel_signature(const Graph& graph, double time) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(compute_normalised_laplacian(graph));
  std::vector<double> signature(graph.get_vertex_count());
  for (Eigen::Index k = 0; k < solver.eigenvalues().size(); ++k) {
    const double decay = std::exp(-time * solver.eigenvalues()[k]);
    for (Eigen::Index i = 0; i < solver.eigenvalues().size(); ++i) {
      signature[i] += decay * std::pow(solver.eigenvectors()(i, k), 2);
    }
  }
  return signature;
}

std::vector<double> compute_eigenvalues(const Graph& graph) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(compute_normalised_laplacian(graph));
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

std::vector<Bars> compute_rips_bars(const DistanceMatrix& distances, size_t max_dimension,
                                    double threshold) {
  Complex complex;
  auto distance = distances.lower_triangle.begin();
  for (int a = 0; std::cmp_less(a, distances.size); ++a) {
    complex.insert_simplex({a}, 0);
    for (int b = 0; b < a; ++b, ++distance) {
      if (*distance <= threshold) complex.insert_simplex({b, a}, *distance);
    }
  }
  complex.expansion(checked_cast<int>(max_dimension + 1));
  return compute_bars(max_dimension, complex);
}

std::vector<Bars> compute_cubical_bars(const Image& image) {
  namespace cubes = Gudhi::cubical_complex;
  cubes::Bitmap_cubical_complex<cubes::Bitmap_cubical_complex_base<double>> complex(
      std::vector<unsigned>(image.shape.rbegin(), image.shape.rend()), image.values);
  return compute_bars(image.shape.size(), complex);
}

}  // namespace ballast::oracle
