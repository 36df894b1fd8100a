#include <ballast/core/summation.hpp>
#include <ballast/learning/stacking/member_weights.hpp>
#include <ballast/learning/stacking/score_blend.hpp>
#include <ballast/statistics/metrics.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

// A few coefficients need no more scores than this.
constexpr size_t max_blended_score_count = 200'000;
// The strengths of the gamma priors, in nats. That of the weights is shared among the members.
constexpr double calibration_prior_strength = 0.3;
constexpr double weight_prior_strength = 8;
// A member with less influence is not worth its storage and its prediction time.
constexpr double min_member_influence = 0.02;

size_t get_row_group(const TrainingSet& training_set, size_t row) {
  return training_set.groups.empty() ? row : training_set.groups[row];
}

// No member can predict a class out of sample if all its items are in one group.
std::vector<size_t> list_predictable_rows(const TrainingSet& training_set) {
  std::vector<size_t> rows = make_iota(training_set.size());
  if (training_set.class_count == 0) return rows;
  std::vector<std::set<size_t>> class_groups(training_set.class_count);
  for (const size_t row : rows)
    class_groups[training_set.get_class_index(row)].insert(get_row_group(training_set, row));
  std::erase_if(
      rows, [&](size_t row) { return class_groups[training_set.get_class_index(row)].size() < 2; });
  const bool has_two_classes = std::ranges::any_of(rows, [&](size_t row) {
    return training_set.targets[row] != training_set.targets[rows.front()];
  });
  return has_two_classes ? rows : std::vector<size_t>{};
}

DoubleVector compute_row_weights(const TrainingSet& training_set, std::span<const size_t> rows) {
  DoubleVector weights;
  std::set<size_t> groups;
  for (const size_t row : rows) {
    weights.push_back(training_set.item_weights.empty() ? 1 : training_set.item_weights[row]);
    groups.insert(get_row_group(training_set, row));
  }
  // The items of a group are neither independent nor copies of each other.
  const double scale =
      std::sqrt(static_cast<double>(groups.size() * rows.size())) / sum_sequentially(weights);
  for (double& weight : weights) weight *= scale;
  return weights;
}

// Returns the raw scores of the best constant predictor.
DoubleVector compute_constant_scores(const TrainingSet& training_set) {
  const Objective objective(training_set.class_count);
  const DoubleVector weights = compute_row_weights(training_set, make_iota(training_set.size()));
  // Half a pseudo-count keeps the score of an absent class finite.
  const double pseudo_count = training_set.class_count == 0 ? 0 : 0.5;
  DoubleVector means(objective.get_output_count(), pseudo_count);
  for (size_t row = 0; row < weights.size(); ++row) {
    for (size_t k = 0; k < means.size(); ++k)
      means[k] += weights[row] * objective.encode_target(training_set.targets[row], k);
  }
  const double total_weight =
      sum_sequentially(weights) + pseudo_count * static_cast<double>(training_set.class_count);
  for (double& mean : means) mean /= total_weight;
  return objective.apply_link(std::move(means));
}

// Returns the `rows` of `scores`, less `offset`. A softmax ignores the mean of a row, so it is
// removed too.
DoubleVector extract_centred_scores(const DoubleVector& scores, size_t output_count,
                                    std::span<const size_t> rows, double offset) {
  DoubleVector result;
  result.reserve(rows.size() * output_count);
  for (const size_t row : rows) {
    const auto values = std::span(scores).subspan(row * output_count, output_count);
    const double centre =
        output_count > 1 ? divide_as_double(sum_sequentially(values), output_count) : offset;
    for (const double value : values) result.push_back(value - centre);
  }
  return result;
}

double compute_mean_square(const DoubleVector& values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return divide_as_double(sum, std::max<size_t>(values.size(), 1));
}

// Returns the least mean squared error of a member or a constant.
double estimate_noise_variance(const BlendProblem& problem,
                               std::span<const BlendFeature> features) {
  const double target_variance = compute_mean_square(problem.targets);
  double variance = target_variance;
  for (const BlendFeature& feature : features) {
    DoubleVector errors = feature.scores;
    for (size_t row = 0; row < errors.size(); ++row) errors[row] -= problem.targets[row];
    variance = std::min(variance, compute_mean_square(errors));
  }
  return target_variance > 0 ? std::max(variance, 1e-9 * target_variance) : 1;
}

// Returns the calibration of `feature`, and multiplies its scores by the coefficient.
Blend calibrate_scores(const BlendProblem& problem, BlendFeature& feature) {
  constexpr double typical_logit = 2;
  const double magnitude = std::sqrt(compute_mean_square(feature.scores));
  const bool has_known_scale = problem.objective.get_class_count() == 0 || magnitude < 1e-12;
  feature.prior_mode = has_known_scale ? 1 : typical_logit / magnitude;
  feature.prior_strength = calibration_prior_strength;
  Blend calibration = fit_blend(problem, {&feature, 1});
  for (double& score : feature.scores) score *= calibration.coefficients.front();
  return calibration;
}

DoubleVector normalise_to_unit_sum(DoubleVector values) {
  const double sum = sum_sequentially(values);
  for (double& value : values) value /= sum;
  return values;
}

// If all scores are constant, returns the normalised `weights`.
DoubleVector compute_member_influences(std::span<const BlendFeature> features,
                                       const DoubleVector& weights) {
  DoubleVector influences = weights;
  for (size_t m = 0; m < weights.size(); ++m)
    influences[m] *= compute_mean_and_stddev(features[m].scores).stddev;
  return normalise_to_unit_sum(sum_sequentially(influences) > 0 ? influences : weights);
}

DoubleVector fit_member_fractions(const BlendProblem& problem, std::span<BlendFeature> features,
                                  std::span<const MemberScores> members) {
  double total_prior_weight = 0;
  for (const MemberScores& member : members) total_prior_weight += member.prior_weight;
  for (size_t m = 0; m < members.size(); ++m) {
    features[m].prior_mode = members[m].prior_weight / total_prior_weight;
    features[m].prior_strength = weight_prior_strength * features[m].prior_mode;
  }
  DoubleVector fractions = fit_blend(problem, features).coefficients;
  const DoubleVector influences = compute_member_influences(features, fractions);
  for (size_t m = 0; m < fractions.size(); ++m) {
    if (influences[m] < min_member_influence) fractions[m] = 0;
  }
  return normalise_to_unit_sum(std::move(fractions));
}

// Tests `calibrated_scores`, with the baseline scores that `calibration` adds.
ChanceTest test_calibrated_scores(const BlendProblem& problem, DoubleVector calibrated_scores,
                                  const Blend& calibration, std::span<const size_t> groups) {
  const DoubleVector& baseline = problem.baseline_scores;
  for (size_t i = 0; i < calibrated_scores.size(); ++i)
    calibrated_scores[i] += calibration.baseline_coefficient * baseline[i % baseline.size()];
  return test_held_out_predictions(problem.objective,
                                   {std::move(calibrated_scores), problem.targets, problem.weights},
                                   groups, /*fold_count=*/groups.size());
}

}  // namespace

MemberWeights fit_member_weights(const TrainingSet& training_set,
                                 std::span<const MemberScores> members) {
  const Objective objective(training_set.class_count);
  const size_t output_count = objective.get_output_count();
  const bool is_regression = training_set.class_count == 0;
  const std::vector<size_t> predictable_rows = list_predictable_rows(training_set);
  std::vector<size_t> rows =
      Random(training_set.seed.with("blended rows"))
          .sample_indices(ceil_div(max_blended_score_count, output_count), predictable_rows.size());
  for (size_t& row : rows) row = predictable_rows[row];

  const DoubleVector constant_scores = compute_constant_scores(training_set);
  const double offset = is_regression ? constant_scores[0] : 0;
  BlendProblem problem{
      .objective = objective,
      .targets = extract_centred_scores(training_set.targets, 1, rows, offset),
      .weights = compute_row_weights(training_set, rows),
      .baseline_scores = is_regression ? DoubleVector{0} : constant_scores,
      .smoothing = divide_as_double(1, rows.size() + 2)};  // Laplace's rule of succession
  std::vector<BlendFeature> features;
  features.reserve(members.size());
  for (const MemberScores& member : members)
    features.push_back({extract_centred_scores(member.raw_scores, output_count, rows, offset)});
  if (is_regression) problem.noise_variance = estimate_noise_variance(problem, features);

  std::vector<size_t> groups = rows;
  for (size_t& group : groups) group = get_row_group(training_set, group);
  MemberWeights result;
  const auto calibrate_and_test = [&](BlendFeature& feature) {
    check_stop_request(training_set.items.communicator);
    Blend calibration = calibrate_scores(problem, feature);
    result.chance_tests.push_back(
        test_calibrated_scores(problem, feature.scores, calibration, groups));
    return calibration;
  };
  for (BlendFeature& feature : features)
    result.coefficients.push_back(calibrate_and_test(feature).coefficients.front());
  result.fractions = fit_member_fractions(problem, features, members);
  result.influences = compute_member_influences(features, result.fractions);

  BlendFeature sum{DoubleVector(rows.size() * output_count)};
  for (size_t m = 0; m < members.size(); ++m) {
    for (size_t i = 0; i < sum.scores.size(); ++i)
      sum.scores[i] += result.fractions[m] * features[m].scores[i];
  }
  const Blend calibration = calibrate_and_test(sum);
  for (size_t m = 0; m < members.size(); ++m)
    result.coefficients[m] *= result.fractions[m] * calibration.coefficients.front();
  for (const double score : problem.baseline_scores) {
    result.intercepts.push_back(calibration.baseline_coefficient * score +
                                offset * (1 - sum_sequentially(result.coefficients)));
  }
  return result;
}

}  // namespace ballast
