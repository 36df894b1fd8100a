#include <ballast/core/data_tree.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/topology/chebyshev.hpp>
#include <ballast/topology/diagram.hpp>
#include <ballast/topology/heat_kernel.hpp>
#include <ballast/topology/twin_quotient.hpp>

#include <algorithm>
#include <cmath>

// With A = I - L, exp(-t L) = exp(-t) exp(t A). Both methods below approximate it by a polynomial
// in A.

namespace ballast {
namespace {

constexpr double truncation_threshold = 1e-17;
constexpr size_t max_dense_row_count = 2048;
constexpr size_t max_vertex_count = 100'000;
// Both tolerances are far above the rounding errors of either method. The first is relative to the
// largest signature; the second covers cancellation in the Chebyshev series.
constexpr double relative_tolerance = 1e-11;
constexpr double absolute_tolerance = 1e-13;

// Computes exp(-t L / 2) by scaling and squaring; the squared norms of its rows are the diagonal of
// exp(-t L). All terms are non-negative, so there is no cancellation.
class DenseExponential {
 public:
  explicit DenseExponential(const SparseMatrix& adjacency) : powers_{to_dense(adjacency)} {
    while (powers_.size() < block_size)
      powers_.push_back(multiply_commuting(powers_.back(), powers_[0]));
  }

  [[nodiscard]] std::vector<double> compute_diagonal(double time) const {
    double step = time / 2;
    size_t squaring_count = 0;
    for (; step > max_step; step /= 2) ++squaring_count;
    DenseMatrix root = evaluate_taylor_series(step);
    for (; squaring_count > 0; --squaring_count) root = multiply_commuting(root, root);
    std::vector<double> squared_norms(root.size);
    for (size_t row = 0; row < root.size; ++row) {
      for (size_t i = 0; i < root.size; ++i) squared_norms[i] += root(row, i) * root(row, i);
    }
    return squared_norms;
  }

 private:
  static constexpr size_t block_size = 4;
  static constexpr double max_step = 0.65;  // 16 Taylor terms suffice up to this step.

  // Paterson and Stockmeyer: Horner's rule in A^4, whose coefficients are cubics in A.
  [[nodiscard]] DenseMatrix evaluate_taylor_series(double step) const {
    std::vector<double> coefficients{std::exp(-step)};
    while (coefficients.size() % block_size != 0 ||
           coefficients.back() * step > block_size * block_size * truncation_threshold) {
      coefficients.push_back(coefficients.back() * step / static_cast<double>(coefficients.size()));
    }
    DenseMatrix sum(powers_[0].size);
    for (size_t end = coefficients.size(); end > 0; end -= block_size) {
      if (end < coefficients.size()) sum = multiply_commuting(sum, powers_.back());
      for (size_t power = block_size - 1; power > 0; --power) {
        const double coefficient = coefficients[end - block_size + power];
        const std::vector<double>& entries = powers_[power - 1].entries;
        for (size_t i = 0; i < entries.size(); ++i) sum.entries[i] += coefficient * entries[i];
      }
      for (size_t i = 0; i < sum.size; ++i) sum(i, i) += coefficients[end - block_size];
    }
    return sum;
  }

  std::vector<DenseMatrix> powers_;  // A to A^4
};

// exp(s (x - 1)) is the sum of c_k T_k(x), with c_k = 2 exp(-s) I_k(s) and c_0 half of that. The
// ratios of Bessel functions come from their backward recurrence, and the c_k sum to 1.
std::vector<double> compute_chebyshev_coefficients(double s) {
  std::vector<double> coefficients(static_cast<size_t>(40 + 14 * std::sqrt(s)), 1);
  double ratio = 0;
  for (size_t k = coefficients.size() - 1; k > 0; --k) {
    coefficients[k] = ratio = s / (2 * static_cast<double>(k) + s * ratio);
  }
  coefficients[1] *= 2;
  double total = 1;
  for (size_t k = 1; k < coefficients.size(); ++k) total += coefficients[k] *= coefficients[k - 1];
  for (double& coefficient : coefficients) coefficient /= total;
  while (coefficients.back() < truncation_threshold) coefficients.pop_back();
  return coefficients;
}

// The diagonals of T_k(A) are shared by all `times`.
std::vector<DoubleVector> compute_sparse_diagonals(const SparseMatrix& adjacency,
                                                   std::span<const double> times) {
  std::vector<DoubleVector> series;
  std::ranges::transform(times, std::back_inserter(series), compute_chebyshev_coefficients);
  const size_t max_order = std::ranges::max(series, {}, &DoubleVector::size).size() - 1;
  std::vector diagonals(times.size(), DoubleVector(adjacency.size()));
  // A range reuses its buffers, whose initialisation would otherwise cost O(rows) per panel.
  const size_t range_size =
      panel_width * std::max<size_t>(16, ceil_div(adjacency.size(), 64 * panel_width));
  parallel_for_ranges(adjacency.size(), range_size, [&](size_t range_begin, size_t range_end) {
    ChebyshevMoments moments(adjacency, max_order);
    for (size_t begin = range_begin; begin < range_end; begin += panel_width) {
      const size_t end = std::min(begin + panel_width, range_end);
      moments.compute_for_rows(begin, end);
      for (size_t t = 0; t < times.size(); ++t) {
        for (size_t k = series[t].size(); k-- > 0;) {
          for (size_t row = begin; row < end; ++row)
            diagonals[t][row] += series[t][k] * moments.get_moment(k, row - begin);
        }
      }
    }
  });
  return diagonals;
}

// Cost model: the sparse method makes about twenty passes over the non-zero entries; the dense
// method computes a few triangular halves of matrix products.
bool is_dense_faster(const SparseMatrix& adjacency) {
  const size_t row_count = adjacency.size();
  return row_count <= max_dense_row_count &&
         row_count * row_count < 12 * (adjacency.entries.size() + 3 * row_count);
}

std::vector<DoubleVector> compute_block_diagonals(const SparseMatrix& adjacency,
                                                  std::span<const double> times) {
  if (!is_dense_faster(adjacency)) return compute_sparse_diagonals(adjacency, times);
  const DenseExponential dense(adjacency);
  std::vector<DoubleVector> diagonals;
  for (const double time : times) diagonals.push_back(dense.compute_diagonal(time));
  return diagonals;
}

std::vector<DoubleVector> compute_diagonals(const SparseMatrix& adjacency,
                                            std::span<const double> times) {
  std::vector diagonals(times.size(), DoubleVector(adjacency.size()));
  for (const auto& [rows, matrix] : split_into_blocks(adjacency)) {
    const std::vector<DoubleVector> block_diagonals = compute_block_diagonals(matrix, times);
    for (size_t t = 0; t < times.size(); ++t) {
      for (size_t i = 0; i < rows.size(); ++i) diagonals[t][rows[i]] = block_diagonals[t][i];
    }
  }
  return diagonals;
}

}  // namespace

std::vector<std::vector<double>> compute_heat_kernel_signatures(const Graph& graph,
                                                                std::span<const double> times) {
  if (times.empty()) return {};
  if (graph.get_vertex_count() > max_vertex_count) {
    throw InputError(
        "the graph has {} vertices, but the heat kernel, whose worst-case cost is O(vertices x "
        "edges), "
        "supports at most {}; use the degree or an attribute instead",
        graph.get_vertex_count(), max_vertex_count);
  }
  const TwinQuotient quotient(graph);
  std::vector<DoubleVector> diagonals = compute_diagonals(quotient.adjacency, times);
  std::vector<std::vector<double>> signatures;
  for (const double time : times) {
    DoubleVector& values = diagonals[signatures.size()];
    double max_value = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      const TwinQuotient::TwinClass& twin_class = quotient.classes[i];
      if (twin_class.degree == 0) {
        values[i] = 1;
        continue;
      }
      values[i] += (twin_class.size - 1) * std::exp(-time * twin_class.compute_inner_eigenvalue());
      values[i] /= twin_class.size;
      max_value = std::max(max_value, values[i]);
    }
    snap_values(values, std::max(relative_tolerance * max_value, absolute_tolerance));
    std::vector<double>& signature = signatures.emplace_back();
    for (const Index class_index : quotient.class_indices) signature.push_back(values[class_index]);
  }
  return signatures;
}

}  // namespace ballast
