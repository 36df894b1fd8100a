#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/statistics/residual_tests.hpp>

#include <algorithm>

namespace ballast {
namespace {

// The number of columns whose residuals stay in the cache while all vectors are applied to them.
constexpr size_t residual_tile_width = 64;

// Returns the basis under each of the permutations in `range`, or the unpermuted one without it.
std::vector<DoubleVector> permute_basis(const ResidualModel& model, std::optional<Range> range) {
  if (!range) return model.get_basis();
  std::vector<DoubleVector> vectors;
  for (size_t index = range->begin; index < range->end; ++index) {
    const std::vector<size_t> sources = model.get_permutations()[index];
    for (const DoubleVector& vector : model.get_basis()) {
      DoubleVector& permuted = vectors.emplace_back(sources.size());
      for (size_t unit = 0; unit < sources.size(); ++unit) permuted[unit] = vector[sources[unit]];
    }
  }
  return vectors;
}

// Sets `sums` to the sum of the rows of a row-major matrix, weighted by `weights`, in row order.
// Its rows start `stride` values apart.
void sum_weighted_rows(std::span<const double> weights, const double* rows, size_t stride,
                       std::span<double> sums) {
  std::ranges::fill(sums, 0);
  size_t i = 0;
  for (; i + 4 <= weights.size(); i += 4, rows += 4 * stride) {
    const double a = weights[i];
    const double b = weights[i + 1];
    const double c = weights[i + 2];
    const double d = weights[i + 3];
    for (size_t j = 0; j < sums.size(); ++j) {
      sums[j] += (a * rows[j] + b * rows[stride + j]) +
                 (c * rows[2 * stride + j] + d * rows[3 * stride + j]);
    }
  }
  for (; i < weights.size(); ++i, rows += stride) {
    const double weight = weights[i];
    for (size_t j = 0; j < sums.size(); ++j) sums[j] += weight * rows[j];
  }
}

// Returns v' G v for each of the `vectors` v, where G is `gram` averaged by unit.
DoubleVector compute_quadratic_forms(const DistributedMatrix& gram, const DesignUnits& units,
                                     const std::vector<DoubleVector>& vectors) {
  const size_t count = vectors.size();
  DoubleVector weights;  // rows x vectors
  weights.reserve(gram.row_count * count);
  for (const size_t unit : units.unit_by_row) {
    for (const DoubleVector& vector : vectors)
      weights.push_back(divide_as_double(vector[unit], units.row_counts[unit]));
  }
  DoubleVector terms(gram.local_rows.size() * count);
  run_with_progress(gram.communicator, gram.local_rows.size(), [&](size_t local_index) {
    const size_t i = gram.local_rows.begin + local_index;
    const std::span row_terms = std::span(terms).subspan(local_index * count, count);
    sum_weighted_rows(gram.get_row(i), weights.data(), count, row_terms);
    for (size_t k = 0; k < count; ++k) row_terms[k] *= weights[i * count + k];
  });
  DoubleVector forms(count);
  for (size_t i = 0; const double term : gram.communicator.all_gather(terms))
    forms[i++ % count] += term;
  return forms;
}

// Returns the sum of the squared distances of the units' means from the means of their blocks.
double compute_within_block_variation(const DistributedMatrix& gram, const DesignUnits& units) {
  DoubleVector terms(gram.local_rows.size());
  run_with_progress(gram.communicator, terms.size(), [&](size_t local_index) {
    const size_t i = gram.local_rows.begin + local_index;
    const size_t unit = units.unit_by_row[i];
    const DoubleVector products = units.average_rows(gram.get_row(i));
    const std::vector<size_t>& block = units.units_by_block[units.block_by_unit[unit]];
    double sum = 0;
    for (const size_t other_unit : block) sum += products[unit] - products[other_unit];
    terms[local_index] = divide_as_double(sum, block.size() * units.row_counts[unit]);
  });
  return sum_sequentially(gram.communicator.all_gather(terms));
}

size_t compute_residual_batch_size(const ResidualModel& model) {
  return std::max<size_t>(1, 2 * labelling_batch_size / model.get_basis().size());
}

// Returns tiles of up to `residual_tile_width` columns, with one row per unit.
std::vector<Matrix> compute_residual_tiles(const ResidualModel& model, const Matrix& columns) {
  const DesignUnits& units = model.get_units();
  std::vector<Matrix> tiles(ceil_div(columns.column_count, residual_tile_width));
  parallel_for(tiles.size(), [&](size_t t) {
    throw_if_stop_requested();
    const size_t first = t * residual_tile_width;
    const size_t width = std::min(residual_tile_width, columns.column_count - first);
    tiles[t] = {units.size(), width, DoubleVector(units.size() * width)};
    DoubleVector column(columns.row_count);
    for (size_t j = 0; j < width; ++j) {
      for (size_t i = 0; i < column.size(); ++i) column[i] = columns(i, first + j);
      for (size_t unit = 0;
           const double residual : model.compute_normalised_residuals(units.average_rows(column)))
        tiles[t].values[unit++ * width + j] = residual;
    }
  });
  return tiles;
}

}  // namespace

TestResult test_residual_means(const ResidualModel& model, const DistributedMatrix& gram,
                               const ProgressCallback& on_progress) {
  const DesignUnits& units = model.get_units();
  const size_t rank = model.get_basis().size();
  const DoubleVector observed_forms = compute_quadratic_forms(gram, units, model.get_basis());
  const double total = compute_within_block_variation(gram, units) -
                       sum_sequentially(std::span(observed_forms).first(model.get_nuisance_rank()));
  const auto compute_statistics = [&](std::optional<Range> range) {
    std::vector<DoubleVector> vectors = permute_basis(model, range);
    parallel_for(vectors.size(), [&](size_t k) { model.residualise(vectors[k]); });
    const DoubleVector forms = compute_quadratic_forms(gram, units, vectors);
    DoubleVector statistics;
    for (size_t k = 0; k < forms.size(); k += rank)
      statistics.push_back(
          model.compute_partial_r_squared(std::span(forms).subspan(k, rank), total));
    return statistics;
  };
  TestResult result{compute_statistics(std::nullopt).front()};
  const size_t permutation_count = model.get_permutations().size();
  while (result.null_distribution.size() < permutation_count) {
    const size_t first = result.null_distribution.size();
    const size_t end = std::min(first + compute_residual_batch_size(model), permutation_count);
    result.null_distribution.append_range(compute_statistics(Range{first, end}));
    if (on_progress) on_progress(divide_as_double(end, permutation_count));
  }
  // The rounding errors of the sums are relative to the entries of `gram`, not to `total`.
  const double entry_sum = find_max_finite_magnitude(gram) * static_cast<double>(units.size());
  return add_p_value(gram.communicator, std::move(result),
                     total <= 0 ? 1 : 1 + 0.01 * entry_sum / total);
}

TestResult test_residual_energy(const ResidualModel& model, DistributedMatrix distances,
                                const ProgressCallback& on_progress) {
  cap_infinite_distances(distances);
  for (double& entry : distances.local_block.values) entry = -entry;
  return test_residual_means(model, distances, on_progress);
}

ColumnTestResults test_residual_columns(const Communicator& communicator,
                                        const ResidualModel& model, Matrix local_columns,
                                        const ProgressCallback& on_progress) {
  const size_t column_count = local_columns.column_count;
  const size_t rank = model.get_basis().size();
  std::vector<Matrix> tiles;
  communicator.run_and_sync_errors([&] { tiles = compute_residual_tiles(model, local_columns); });
  local_columns = {};
  const auto compute_local = [&](std::optional<Range> range) {
    const std::vector<DoubleVector> vectors = permute_basis(model, range);
    const size_t count = vectors.size() / rank;
    DoubleVector statistics(column_count * count);
    parallel_for(tiles.size(), [&](size_t t) {
      throw_if_stop_requested();
      const size_t width = tiles[t].column_count;
      DoubleVector products(width);
      DoubleVector squares(width * rank);
      for (size_t k = 0; k < count; ++k) {
        for (size_t r = 0; r < rank; ++r) {
          sum_weighted_rows(vectors[k * rank + r], tiles[t].values.data(), width, products);
          for (size_t j = 0; j < width; ++j) squares[j * rank + r] = products[j] * products[j];
        }
        for (size_t j = 0; j < width; ++j) {
          statistics[(t * residual_tile_width + j) * count + k] =
              model.compute_partial_r_squared(std::span(squares).subspan(j * rank, rank), 1);
        }
      }
    });
    return statistics;
  };
  return run_step_down_test(communicator, model.get_permutations().size(),
                            compute_residual_batch_size(model), compute_local, on_progress);
}

}  // namespace ballast
