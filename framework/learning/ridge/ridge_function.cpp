#include <ballast/learning/ridge/ridge_function.hpp>

#include <algorithm>
#include <string>

namespace ballast {

RidgeFunction::RidgeFunction(size_t class_count, std::span<const BlockKernel> kernels,
                             const RidgeSolution& solution, double offset, double scale)
    : objective_(class_count), intercepts_(solution.intercepts), scale_(scale) {
  for (const BlockKernel& kernel : kernels) {
    if (kernel.function.kind == RidgeKernel::linear) {
      linear_terms_.push_back(LinearTerm::from_solution(kernel, solution, intercepts_));
    } else {
      kernel_terms_.push_back(KernelTerm::from_solution(kernel, solution));
    }
  }
  for (double& intercept : intercepts_) intercept = offset + scale * intercept;
}

DoubleVector RidgeFunction::compute_raw_scores(std::span<const float> masses) const {
  DoubleVector scores(intercepts_.size());
  for (const LinearTerm& term : linear_terms_) term.add_scores(masses, scores);
  for (const KernelTerm& term : kernel_terms_) term.add_scores(masses, scores);
  for (size_t k = 0; k < scores.size(); ++k) scores[k] = intercepts_[k] + scale_ * scores[k];
  return scores;
}

Attribution RidgeFunction::compute_attribution(std::span<const float> masses,
                                               size_t class_index) const {
  const size_t output = intercepts_.size() > 1 ? class_index : 0;
  const double sign = objective_.get_class_count() == 2 && class_index == 0 ? -1 : 1;
  DoubleVector contributions(masses.size());
  double base_value = intercepts_[output];
  for (const LinearTerm& term : linear_terms_)
    term.add_contributions(masses, output, contributions);
  for (const KernelTerm& term : kernel_terms_)
    base_value += scale_ * term.add_contributions(masses, output, contributions);
  for (double& contribution : contributions) contribution *= sign * scale_;
  return {objective_.get_score_name(),
          sign * base_value,
          {masses.begin(), masses.end()},
          std::move(contributions)};
}

std::vector<RegionImportance> RidgeFunction::compute_importances(size_t column_count) const {
  std::vector<RegionImportance> importances(column_count);
  for (const LinearTerm& term : linear_terms_) term.fill_importances(importances);
  for (const KernelTerm& term : kernel_terms_) term.fill_importances(importances);
  for (RegionImportance& entry : importances) {
    entry.importance *= scale_;
    if (objective_.get_class_count() == 2) entry.class_index = 1;
  }
  return importances;
}

std::vector<size_t> RidgeFunction::list_columns() const {
  std::vector<size_t> columns;
  for (const LinearTerm& term : linear_terms_) columns.append_range(term.columns);
  for (const KernelTerm& term : kernel_terms_) columns.append_range(term.columns);
  std::ranges::sort(columns);
  return columns;
}

void RidgeFunction::renumber_columns(std::span<const size_t> kept_columns) {
  const auto renumber = [&](std::vector<size_t>& columns) {
    for (size_t& column : columns) {
      column = static_cast<size_t>(std::ranges::lower_bound(kept_columns, column) -
                                   kept_columns.begin());
    }
  };
  for (LinearTerm& term : linear_terms_) renumber(term.columns);
  for (KernelTerm& term : kernel_terms_) renumber(term.columns);
}

// The groups of the terms are named by their index.
DataTree RidgeFunction::save() const {
  DataTree tree{.attributes = {{"scale", scale_}}, .arrays = {{"intercepts", {intercepts_}}}};
  const auto append_term = [&](DataTree term) {
    tree.groups.emplace(std::to_string(tree.groups.size()), std::move(term));
  };
  for (const LinearTerm& term : linear_terms_) append_term(term.save());
  for (const KernelTerm& term : kernel_terms_) append_term(term.save());
  return tree;
}

RidgeFunction RidgeFunction::load(const DataTree& tree, size_t class_count, size_t column_count) {
  RidgeFunction function(class_count);
  const size_t output_count = function.objective_.get_output_count();
  function.intercepts_ = tree.get_doubles("intercepts", output_count);
  function.scale_ = tree.get_double("scale");
  for (size_t i = 0; i < tree.groups.size(); ++i) {
    const DataTree& term = tree.get_group(std::to_string(i));
    if (parse_ridge_kernel(term.get_string("kernel")) == RidgeKernel::linear) {
      function.linear_terms_.push_back(LinearTerm::load(term, output_count, column_count));
    } else {
      function.kernel_terms_.push_back(KernelTerm::load(term, output_count, column_count));
    }
  }
  return function;
}

}  // namespace ballast
