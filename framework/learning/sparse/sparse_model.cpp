#include <ballast/learning/search/region_scorer.hpp>
#include <ballast/learning/sparse/sparse_model.hpp>
#include <ballast/measure/sorting.hpp>

#include <algorithm>
#include <numeric>

namespace ballast {
namespace {

// Returns the output that a region's rule describes: the one whose coefficient is largest in
// magnitude.
size_t find_main_output(const DoubleVector& coefficients, size_t output_count,
                        size_t region_index) {
  const size_t region_count = coefficients.size() / output_count;
  return std::ranges::max(make_iota(output_count), {}, [&](size_t k) {
    return std::abs(coefficients[k * region_count + region_index]);
  });
}

// Returns the mass at which a stump on `feature` has the least squared error for `output`.
double find_stump_threshold(const GlmFeature& feature, const GlmProblem& problem, size_t output) {
  const auto get_weighted_target = [&](size_t row) {
    return problem.weights[row] * problem.objective.encode_target(problem.targets[row], output);
  };
  const std::vector<Index> order = argsort(feature.values);
  double total_target = 0;
  for (const Index row : order) total_target += get_weighted_target(row);
  double weight_below = 0;
  double target_below = 0;
  double max_gain = -1;
  double threshold = 0;
  for (size_t i = 0; i + 1 < order.size(); ++i) {
    weight_below += problem.weights[order[i]];
    target_below += get_weighted_target(order[i]);
    const double low = feature.values[order[i]];
    const double high = feature.values[order[i + 1]];
    const double gain =
        std::pow(target_below - total_target * weight_below / problem.total_weight, 2) /
        (weight_below * (problem.total_weight - weight_below));
    if (low == high || !(gain > max_gain)) continue;
    max_gain = gain;
    threshold = std::pow(feature.mean + feature.scale * std::midpoint(low, high), 2);
  }
  return static_cast<float>(threshold);
}

}  // namespace

SparseModel SparseModel::from_glm(RegionSpace space, const std::vector<Region>& regions,
                                  const Glm& model, double calibration_scale) {
  const GlmProblem& problem = model.get_problem();
  const size_t output_count = problem.objective.get_output_count();
  const double scale = calibration_scale * problem.target_scale;
  SparseModel result(std::move(space), regions, problem.objective);
  for (size_t k = 0; k < output_count; ++k) {
    result.intercepts_.push_back(problem.target_mean + scale * model.get_intercept(k));
    for (size_t j = 0; j < regions.size(); ++j) {
      result.coefficients_.push_back(scale * model.get_coefficient(k, j) /
                                     model.get_feature(j).scale);
    }
  }
  for (size_t j = 0; j < regions.size(); ++j) {
    // Wald's estimate is unreliable for classes that are separable, so the model is refitted.
    Glm reduced_model = model;
    reduced_model.remove_feature(j);
    result.importances_.push_back(std::max(reduced_model.get_loss() - model.get_loss(), 1e-6));
    result.feature_means_.push_back(model.get_feature(j).mean);
    result.thresholds_.push_back(find_stump_threshold(
        model.get_feature(j), problem, find_main_output(result.coefficients_, output_count, j)));
  }
  return result;
}

double SparseModel::compute_contribution(size_t output, size_t region_index, float mass) const {
  return coefficients_[output * feature_means_.size() + region_index] *
         (transform_mass(mass) - feature_means_[region_index]);
}

DoubleVector SparseModel::compute_raw_scores(const Item& item) const {
  const std::vector<float> masses = compute_masses(item);
  DoubleVector raw_scores = intercepts_;
  for (size_t k = 0; k < raw_scores.size(); ++k) {
    for (size_t j = 0; j < masses.size(); ++j)
      raw_scores[k] += compute_contribution(k, j, masses[j]);
  }
  return raw_scores;
}

Prediction SparseModel::predict(const Item& item, bool is_staged) const {
  const DoubleVector raw_scores = compute_raw_scores(item);
  const double value = objective_.predict_value(raw_scores);
  return {value, objective_.compute_probabilities(raw_scores),
          DoubleVector(is_staged ? 1 : 0, value)};
}

std::vector<RegionImportance> SparseModel::compute_importances() const {
  std::vector<RegionImportance> importances;
  for (size_t j = 0; j < importances_.size(); ++j) {
    const size_t output = find_main_output(coefficients_, intercepts_.size(), j);
    importances.push_back({importances_[j], thresholds_[j], get_class_count() == 2 ? 1 : output,
                           coefficients_[output * importances_.size() + j] > 0});
  }
  return importances;
}

Attribution SparseModel::compute_attribution(const Item& item, size_t class_index) const {
  const size_t output = intercepts_.size() > 1 ? class_index : 0;
  const double sign = get_class_count() == 2 && class_index == 0 ? -1 : 1;
  Attribution attribution{objective_.get_score_name(), sign * intercepts_[output],
                          compute_masses(item)};
  for (size_t j = 0; j < attribution.masses.size(); ++j)
    attribution.contributions.push_back(sign *
                                        compute_contribution(output, j, attribution.masses[j]));
  return attribution;
}

DataTree SparseModel::save() const {
  DataTree tree = save_regions(kind);
  tree.attributes["class_count"] = checked_cast<std::int64_t>(get_class_count());
  tree.groups["linear"].arrays = {{"intercepts", {intercepts_}},
                                  {"coefficients", {coefficients_, feature_means_.size()}},
                                  {"feature_means", {feature_means_}},
                                  {"importances", {importances_}},
                                  {"thresholds", {thresholds_}}};
  return tree;
}

SparseModel SparseModel::load(const DataTree& tree) {
  RegionSpace space = deserialise_region_space(tree.get_group("channels"));
  std::vector<Region> regions = deserialise_regions(tree.get_group("regions"), space.channels);
  const size_t region_count = regions.size();
  const Objective objective(static_cast<size_t>(tree.get_int64("class_count")));
  SparseModel model(std::move(space), std::move(regions), objective);
  const DataTree& linear = tree.get_group("linear");
  model.intercepts_ = linear.get_doubles("intercepts", objective.get_output_count());
  model.coefficients_ =
      linear.get_doubles("coefficients", objective.get_output_count() * region_count);
  model.feature_means_ = linear.get_doubles("feature_means", region_count);
  model.importances_ = linear.get_doubles("importances", region_count);
  model.thresholds_ = linear.get_doubles("thresholds", region_count);
  return model;
}

}  // namespace ballast
