#include <ballast/learning/objective.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

struct LossDerivatives {
  double loss = 0;
  double gradient = 0;  // With respect to the scale, as is the Hessian.
  double hessian = 0;
};

LossDerivatives compute_cross_entropy(const Objective& objective,
                                      const HeldOutPredictions& held_out, double scale) {
  const size_t class_count = objective.get_class_count();
  const double smoothing = divide_as_double(1, held_out.targets.size() + class_count);
  DoubleVector logits(class_count);
  LossDerivatives derivatives;
  for (size_t i = 0; i < held_out.targets.size(); ++i) {
    // In binary classification, the logit of class 0 is fixed at 0.
    std::copy_n(&held_out.raw_scores[i * objective.get_output_count()],
                objective.get_output_count(), &logits[class_count - objective.get_output_count()]);
    const double max_logit = std::ranges::max(logits);
    double sum = 0;
    double first_moment = 0;
    double second_moment = 0;
    double target_logit = (1 - smoothing * static_cast<double>(class_count)) *
                          (logits[static_cast<size_t>(held_out.targets[i])] - max_logit);
    for (const double logit : logits) {
      const double exponential = std::exp(scale * (logit - max_logit));
      sum += exponential;
      first_moment += exponential * (logit - max_logit);
      second_moment += exponential * (logit - max_logit) * (logit - max_logit);
      target_logit += smoothing * (logit - max_logit);
    }
    const double weight = held_out.weights[i];
    derivatives.loss += weight * (std::log(sum) - scale * target_logit);
    derivatives.gradient += weight * (first_moment / sum - target_logit);
    derivatives.hessian +=
        weight * (second_moment / sum - first_moment * first_moment / (sum * sum));
  }
  return derivatives;
}

}  // namespace

void Objective::apply_inverse_link(std::span<const double> raw_scores,
                                   std::span<double> predictions) const {
  if (class_count_ <= 2) {
    predictions[0] = class_count_ == 0 ? raw_scores[0] : 1 / (1 + std::exp(-raw_scores[0]));
    return;
  }
  const double max_logit = std::ranges::max(raw_scores);
  double sum = 0;
  for (size_t k = 0; k < class_count_; ++k)
    sum += predictions[k] = std::exp(raw_scores[k] - max_logit);
  for (double& probability : predictions) probability /= sum;
}

DoubleVector Objective::apply_link(DoubleVector predictions) const {
  if (class_count_ == 0) return predictions;
  for (double& value : predictions) {
    const double probability = std::clamp(value, 1e-6, 1 - 1e-6);
    value = std::log(class_count_ == 2 ? probability / (1 - probability) : probability);
  }
  return predictions;
}

DoubleVector Objective::compute_probabilities(std::span<const double> raw_scores) const {
  if (class_count_ == 0) return {};
  DoubleVector predictions(this->get_output_count());
  apply_inverse_link(raw_scores, predictions);
  return class_count_ == 2 ? DoubleVector{1 - predictions[0], predictions[0]} : predictions;
}

double Objective::predict_value(std::span<const double> raw_scores) const {
  if (class_count_ == 0) return raw_scores[0];
  if (class_count_ == 2) return raw_scores[0] > 0 ? 1 : 0;
  return static_cast<double>(std::ranges::max_element(raw_scores) - raw_scores.begin());
}

double Objective::compute_loss(std::span<const double> predictions, double target) const {
  if (class_count_ == 0) return std::pow(predictions[0] - target, 2) / 2;
  const double probability = class_count_ > 2 ? predictions[static_cast<size_t>(target)]
                                              : (target == 1 ? predictions[0] : 1 - predictions[0]);
  return -std::log(std::max(probability, 1e-300));
}

Calibration fit_calibration(const Objective& objective, const HeldOutPredictions& held_out) {
  if (objective.get_class_count() == 0) {
    double loss = 0;
    for (size_t i = 0; i < held_out.targets.size(); ++i)
      loss += held_out.weights[i] * std::pow(held_out.raw_scores[i] - held_out.targets[i], 2);
    return {1, loss};
  }
  // Newton's method on a convex function, safeguarded by bisection of [low, high].
  double low = 1e-2;
  double high = 1e3;
  Calibration best;
  for (int iteration = 0; iteration < 40; ++iteration) {
    const LossDerivatives derivatives = compute_cross_entropy(objective, held_out, best.scale);
    best.loss = derivatives.loss;
    (derivatives.gradient > 0 ? high : low) = best.scale;
    const double newton_scale = best.scale - derivatives.gradient / derivatives.hessian;
    if (derivatives.gradient == 0 || std::abs(newton_scale - best.scale) < 1e-3 * best.scale ||
        high < 1.001 * low)
      break;
    best.scale = low < newton_scale && newton_scale < high ? newton_scale : std::sqrt(low * high);
  }
  return best;
}

}  // namespace ballast
