#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/linear_term.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Returns the coefficients of this rank's columns, as columns x outputs.
std::vector<float> compute_primal_coefficients(const BlockKernel& kernel,
                                               const RidgeSolution& solution) {
  const size_t row_count = solution.support_rows.size();
  const size_t output_count = solution.coefficients.size();
  PanelMatrix dual = PanelMatrix::make_full(row_count, output_count);
  for (size_t k = 0; k < output_count; ++k) {
    for (size_t i = 0; i < row_count; ++i)
      dual[i, k] = -kernel.function.weight * solution.coefficients[k][i];
  }
  std::vector<float> coefficients(kernel.block->columns.size() * output_count);
  parallel_for_ranges(
      kernel.block->columns.size(), ridge_panel_width, [&](size_t begin, size_t end) {
        std::vector<std::uint8_t> column_codes((end - begin) * row_count);
        for (size_t c = 0; c < end - begin; ++c) {
          kernel.block->fill_codes(RidgeKernel::linear, begin + c, solution.support_rows,
                                   std::span(column_codes).subspan(c * row_count, row_count));
        }
        PanelMatrix codes = PanelMatrix::make_full(row_count, end - begin);
        for (size_t i = 0; i < row_count; ++i) {
          double* const row = codes.get_data(0, i);
          for (size_t c = 0; c < end - begin; ++c) row[c] = column_codes[c * row_count + i];
        }
        PanelMatrix products = PanelMatrix::make_full(output_count, end - begin);
        subtract_product(dual, codes, products);
        for (size_t c = begin; c < end; ++c) {
          for (size_t k = 0; k < output_count; ++k)
            coefficients[c * output_count + k] = static_cast<float>(products[k, c - begin]);
        }
      });
  return coefficients;
}

}  // namespace

LinearTerm LinearTerm::from_solution(const BlockKernel& kernel, const RidgeSolution& solution,
                                     DoubleVector& intercepts) {
  const Communicator& communicator = kernel.block->matrix->get_communicator();
  std::vector<float> coefficients;
  communicator.run_and_sync_errors(
      [&] { coefficients = compute_primal_coefficients(kernel, solution); });
  coefficients = communicator.all_gather(coefficients);
  const std::vector<size_t> columns = communicator.all_gather(kernel.block->columns);
  const std::vector<LinearCoding> codings = communicator.all_gather(kernel.block->codings);
  std::vector<size_t> order = make_iota(columns.size());
  std::ranges::sort(order, {}, [&](size_t i) { return columns[i]; });
  LinearTerm term{intercepts.size()};
  for (const size_t i : order) {
    if (codings[i].scale == 0) continue;
    term.columns.push_back(columns[i]);
    term.codings.push_back(codings[i]);
    for (size_t k = 0; k < term.output_count; ++k) {
      const double coefficient =
          term.coefficients.emplace_back(coefficients[i * term.output_count + k]);
      intercepts[k] += coefficient * codings[i].mean_code;
    }
  }
  return term;
}

void LinearTerm::add_scores(std::span<const float> masses, DoubleVector& scores) const {
  for (size_t j = 0; j < columns.size(); ++j) {
    const double code = codings[j].encode(masses[columns[j]]) - codings[j].mean_code;
    for (size_t k = 0; k < output_count; ++k)
      scores[k] += coefficients[j * output_count + k] * code;
  }
}

void LinearTerm::add_contributions(std::span<const float> masses, size_t output,
                                   DoubleVector& contributions) const {
  for (size_t j = 0; j < columns.size(); ++j) {
    const double code = codings[j].encode(masses[columns[j]]) - codings[j].mean_code;
    contributions[columns[j]] += coefficients[j * output_count + output] * code;
  }
}

void LinearTerm::fill_importances(std::vector<RegionImportance>& importances) const {
  for (size_t j = 0; j < columns.size(); ++j) {
    const auto values = std::span(coefficients).subspan(j * output_count, output_count);
    double square_sum = 0;
    for (const double value : values) square_sum += value * value;
    const auto largest = std::ranges::max_element(values, {}, [](float x) { return std::abs(x); });
    importances[columns[j]] = {LinearCoding::codes_per_deviation *
                                   std::sqrt(square_sum / static_cast<double>(output_count)),
                               codings[j].origin + codings[j].mean_code / codings[j].scale,
                               static_cast<size_t>(largest - values.begin()), *largest > 0};
  }
}

DataTree LinearTerm::save() const {
  DoubleVector coding_values;
  for (const LinearCoding& coding : codings)
    coding_values.insert(coding_values.end(), {coding.origin, coding.scale, coding.mean_code});
  return {.attributes = {{"kernel", std::string(get_kernel_name(RidgeKernel::linear))}},
          .arrays = {{"columns", make_int64_array(columns)},
                     {"codings", {coding_values, 3}},
                     {"coefficients",
                      {DoubleVector(coefficients.begin(), coefficients.end()), output_count}}}};
}

LinearTerm LinearTerm::load(const DataTree& tree, size_t output_count, size_t column_count) {
  const size_t size = tree.get_int64s("columns").size();
  LinearTerm term{output_count, tree.get_indices("columns", size, column_count)};
  const DoubleVector& values = tree.get_doubles("codings", 3 * size);
  for (size_t i = 0; i < values.size(); i += 3) {
    term.codings.push_back({static_cast<float>(values[i]), static_cast<float>(values[i + 1]),
                            static_cast<float>(values[i + 2])});
  }
  for (const double value : tree.get_doubles("coefficients", size * output_count))
    term.coefficients.push_back(static_cast<float>(value));
  return term;
}

}  // namespace ballast
