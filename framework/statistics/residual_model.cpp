#include <ballast/core/error.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/statistics/residual_model.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

// A residual norm below this fraction of the maximum magnitude of a vector is a rounding error.
constexpr double residual_tolerance = 1e-10;

double compute_residual_product(const DoubleVector& first, const DoubleVector& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

// Returns, for each row, the indicator of each class or, for ordinal labels, the mid-rank.
std::vector<DoubleVector> make_label_columns(const StudyDesign& design, const DesignUnits& units) {
  std::map<size_t, size_t> unit_counts;
  for (const size_t row : units.first_rows) ++unit_counts[design.rows[row].stratum];
  std::vector<DoubleVector> columns;
  if (design.scale == LabelScale::nominal) {
    for (const auto& [stratum, count] : unit_counts) {
      DoubleVector& column = columns.emplace_back();
      for (const StudyDesign::Row& row : design.rows)
        column.push_back(row.stratum == stratum ? 1 : 0);
    }
    return columns;
  }
  std::map<size_t, double> doubled_ranks;
  for (size_t count_below = 0; const auto& [stratum, count] : unit_counts) {
    doubled_ranks[stratum] = static_cast<double>(2 * count_below + count);
    count_below += count;
  }
  DoubleVector& column = columns.emplace_back();
  for (const StudyDesign::Row& row : design.rows) column.push_back(doubled_ranks[row.stratum]);
  return columns;
}

// An exact p-value is worth a few times the requested work.
BlockPermutations make_test_permutations(const StudyDesign& design, size_t permutation_count,
                                         Seed seed) {
  constexpr size_t max_enumeration_factor = 8;
  BlockPermutations enumerated(design, max_enumeration_factor * (permutation_count + 1) - 1, seed);
  if (enumerated.is_exhaustive()) return enumerated;
  return {design, permutation_count, seed};
}

}  // namespace

ResidualModel::ResidualModel(const StudyDesign& design, size_t permutation_count, Seed seed)
    : permutations_(make_test_permutations(design, permutation_count, seed)) {
  const size_t nuisance_count = design.rows.empty() ? 0 : design.rows[0].nuisance_values.size();
  DoubleVector column(design.rows.size());
  for (size_t j = 0; j < nuisance_count; ++j) {
    for (size_t i = 0; i < column.size(); ++i) column[i] = design.rows[i].nuisance_values[j];
    extend_basis(column);
  }
  nuisance_rank_ = basis_.size();
  for (const DoubleVector& label_column : make_label_columns(design, get_units()))
    extend_basis(label_column);
  const size_t parameter_count = get_units().units_by_block.size() + basis_.size();
  if (parameter_count >= get_units().size()) {
    throw InputError(
        "the design ({}) has {} parameters for {} independent units, which leaves no residuals to "
        "permute; add items, or adjust for fewer variables",
        design.description, parameter_count, get_units().size());
  }
  if (basis_.size() == nuisance_rank_) {
    throw InputError(
        "the batch or the covariates determine the label, so no test can separate their effects "
        "(design: {})",
        design.description);
  }
}

void ResidualModel::subtract_projections(DoubleVector& values, size_t vector_count) const {
  for (const std::vector<size_t>& block : get_units().units_by_block) {
    double sum = 0;
    for (const size_t unit : block) sum += values[unit];
    const double mean = divide_as_double(sum, block.size());
    for (const size_t unit : block) values[unit] -= mean;
  }
  for (const DoubleVector& vector : std::span(basis_).first(vector_count)) {
    const double coefficient = compute_residual_product(values, vector);
    for (size_t unit = 0; unit < values.size(); ++unit) values[unit] -= coefficient * vector[unit];
  }
}

DoubleVector ResidualModel::orthonormalise(DoubleVector values, size_t vector_count) const {
  double max_magnitude = 0;
  for (const double value : values) max_magnitude = std::max(max_magnitude, std::abs(value));
  if (max_magnitude == 0) return values;
  // Scaling by a power of two is exact, and no square overflows after it.
  const int exponent = std::ilogb(max_magnitude);
  for (double& value : values) value = std::ldexp(value, -exponent);
  // The second pass of Gram-Schmidt removes the rounding errors of the first.
  subtract_projections(values, vector_count);
  subtract_projections(values, vector_count);
  const double norm = std::sqrt(compute_residual_product(values, values));
  for (double& value : values) value = norm > residual_tolerance ? value / norm : 0;
  return values;
}

void ResidualModel::extend_basis(const DoubleVector& row_values) {
  DoubleVector vector = orthonormalise(get_units().average_rows(row_values), basis_.size());
  if (compute_residual_product(vector, vector) > 0) basis_.push_back(std::move(vector));
}

void ResidualModel::residualise(DoubleVector& values) const {
  subtract_projections(values, nuisance_rank_);
}

DoubleVector ResidualModel::compute_normalised_residuals(DoubleVector values) const {
  return orthonormalise(std::move(values), nuisance_rank_);
}

double ResidualModel::compute_partial_r_squared(std::span<const double> sums_of_squares,
                                                double total) const {
  const double unexplained = total - sum_sequentially(sums_of_squares.first(nuisance_rank_));
  return unexplained > residual_tolerance * std::abs(total)
             ? sum_sequentially(sums_of_squares.subspan(nuisance_rank_)) / unexplained
             : 0;
}

}  // namespace ballast
