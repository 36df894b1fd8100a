#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/topology/chebyshev.hpp>
#include <ballast/topology/diagram.hpp>
#include <ballast/topology/eigenvalues.hpp>
#include <ballast/topology/spectrum.hpp>
#include <ballast/topology/twin_quotient.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ballast {
namespace {

constexpr size_t density_moment_count = 128;

// Hutchinson's estimate of trace(T_k(A)) / rows for each k, from vectors of random signs.
std::vector<double> estimate_density_moments(const SparseMatrix& matrix, size_t probe_count) {
  const double entry = 1 / std::sqrt(static_cast<double>(matrix.size()));
  Random random{Seed(0)};
  ChebyshevMoments moments(matrix, density_moment_count - 1);
  std::vector<double> means(density_moment_count);
  for (size_t first = 0; first < probe_count; first += panel_width) {
    std::vector<PanelRow> probes(matrix.size());
    for (PanelRow& row : probes) {
      for (double& value : row.lanes) value = random.uniform_index(2) == 0 ? entry : -entry;
    }
    moments.compute_for_vectors(std::move(probes));
    for (size_t lane = 0; lane < std::min(panel_width, probe_count - first); ++lane) {
      for (size_t k = 0; k < means.size(); ++k)
        means[k] += moments.get_moment(k, lane) / static_cast<double>(probe_count);
    }
  }
  return means;
}

// The kernel polynomial method (Weisse, Wellein, Alvermann and Fehske, 2006): Jackson's damping
// makes the density non-negative, and Gauss-Chebyshev quadrature turns it into weighted points.
void add_estimated_spectrum(const SparseMatrix& adjacency, size_t probe_count, Measure& spectrum) {
  constexpr auto count = static_cast<double>(density_moment_count);
  constexpr double step = std::numbers::pi / (count + 1);
  std::vector<double> moments = estimate_density_moments(adjacency, probe_count);
  for (size_t k = 1; k < moments.size(); ++k) {
    const auto order = static_cast<double>(k);
    moments[k] *=
        2 *
        ((count - order + 1) * std::cos(step * order) + std::sin(step * order) / std::tan(step)) /
        (count + 1);
  }
  for (size_t node = 0; node < moments.size(); ++node) {
    const double angle = std::numbers::pi * (static_cast<double>(node) + 0.5) / count;
    double density = 0;
    for (size_t k = 0; k < moments.size(); ++k)
      density += moments[k] * std::cos(static_cast<double>(k) * angle);
    if (density > 0)
      spectrum.add({1 - std::cos(angle)}, density * static_cast<double>(adjacency.size()) / count);
  }
}

}  // namespace

Measure compute_laplacian_spectrum(const Graph& graph, size_t probe_count) {
  constexpr size_t max_row_count = 8192;
  constexpr double resolution = 0x1p-32;
  const TwinQuotient quotient(graph);
  const std::vector<DiagonalBlock> blocks = split_into_blocks(quotient.adjacency);
  for (const DiagonalBlock& block : blocks) {
    if (block.rows.size() <= max_row_count || probe_count > 0) continue;
    throw InputError(
        "the graph has {} vertices with {} distinct neighbourhoods in one component, but the exact "
        "spectrum, whose cost is cubic in that number, supports at most {}; `probes: 16` estimates "
        "it in linear time",
        graph.get_vertex_count(), block.rows.size(), max_row_count);
  }
  Measure spectrum{1};
  for (const TwinQuotient::TwinClass& twin_class : quotient.classes) {
    if (twin_class.size > 1)
      spectrum.add({twin_class.compute_inner_eigenvalue()}, twin_class.size - 1);
  }
  for (const DiagonalBlock& block : blocks) {
    throw_if_stop_requested();
    if (probe_count > 0 && block.rows.size() > max_small_graph_size) {
      add_estimated_spectrum(block.matrix, probe_count, spectrum);
    } else {
      for (const double value : compute_eigenvalues(block.matrix)) spectrum.add({1 - value});
    }
  }
  snap_values(spectrum.coordinates, resolution / 64);
  for (double& value : spectrum.coordinates) {
    value = std::round(std::abs(value) / resolution) * resolution;
  }
  merge_duplicate_points(spectrum);
  return spectrum;
}

}  // namespace ballast
