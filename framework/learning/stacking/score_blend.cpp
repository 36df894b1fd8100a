#include <ballast/learning/cholesky.hpp>
#include <ballast/learning/stacking/score_blend.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The negative log posterior and its derivatives. The last parameter is the baseline coefficient.
struct BlendDerivatives {
  double loss = 0;
  DoubleVector gradient;
  DoubleVector hessian;  // the lower triangle of a row-major matrix
};

// Returns the loss of one row. `residuals` receives its gradient, and `predictions` the output of
// the inverse link.
double compute_blend_row_loss(const BlendProblem& problem, double target,
                              std::span<const double> raw_scores, std::span<double> predictions,
                              std::span<double> residuals) {
  const Objective& objective = problem.objective;
  objective.apply_inverse_link(raw_scores, predictions);
  if (objective.get_class_count() == 0) {
    residuals[0] = (raw_scores[0] - target) / problem.noise_variance;
    return residuals[0] * (raw_scores[0] - target) / 2;
  }
  const size_t max_index = std::ranges::max_element(raw_scores) - raw_scores.begin();
  // The logarithm of the softmax's denominator.
  double loss = raw_scores.size() > 1
                    ? raw_scores[max_index] - std::log(predictions[max_index])
                    : std::max(raw_scores[0], 0.0) + std::log1p(std::exp(-std::abs(raw_scores[0])));
  const double other_target =
      divide_as_double(problem.smoothing, std::max<size_t>(objective.get_class_count(), 2) - 1);
  for (size_t k = 0; k < raw_scores.size(); ++k) {
    const double smoothed_target =
        objective.encode_target(target, k) == 1 ? 1 - problem.smoothing : other_target;
    loss -= smoothed_target * raw_scores[k];
    residuals[k] = predictions[k] - smoothed_target;
  }
  return loss;
}

BlendDerivatives compute_blend_derivatives(const BlendProblem& problem,
                                           std::span<const BlendFeature> features,
                                           const DoubleVector& parameters) {
  const size_t count = parameters.size();
  const size_t output_count = problem.objective.get_output_count();
  const bool is_regression = problem.objective.get_class_count() == 0;
  BlendDerivatives result{0, DoubleVector(count), DoubleVector(count * count)};
  DoubleVector raw_scores(output_count);
  DoubleVector predictions(output_count);
  DoubleVector residuals(output_count);
  DoubleVector means(count);  // of each feature under the predicted probabilities
  std::vector<const double*> inputs(count, problem.baseline_scores.data());
  for (size_t row = 0; row < problem.targets.size(); ++row) {
    for (size_t f = 0; f < features.size(); ++f)
      inputs[f] = &features[f].scores[row * output_count];
    std::ranges::fill(raw_scores, 0);
    for (size_t f = 0; f < count; ++f) {
      for (size_t k = 0; k < output_count; ++k) raw_scores[k] += parameters[f] * inputs[f][k];
    }
    const double weight = problem.weights[row];
    result.loss += weight * compute_blend_row_loss(problem, problem.targets[row], raw_scores,
                                                   predictions, residuals);
    if (is_regression) predictions[0] = 1 / problem.noise_variance;
    for (size_t f = 0; f < count; ++f) {
      means[f] = 0;
      for (size_t k = 0; k < output_count; ++k) {
        result.gradient[f] += weight * residuals[k] * inputs[f][k];
        means[f] += is_regression ? 0 : predictions[k] * inputs[f][k];
      }
      for (size_t g = 0; g <= f; ++g) {
        double moment = 0;
        for (size_t k = 0; k < output_count; ++k)
          moment += predictions[k] * inputs[f][k] * inputs[g][k];
        result.hessian[f * count + g] += weight * (moment - means[f] * means[g]);
      }
    }
  }
  for (size_t f = 0; f < features.size(); ++f) {
    const auto& [scores, mode, strength] = features[f];
    result.loss += strength * (parameters[f] / mode - std::log(parameters[f]));
    result.gradient[f] += strength * (1 / mode - 1 / parameters[f]);
    result.hessian[f * count + f] += strength / (parameters[f] * parameters[f]);
  }
  // The baseline coefficient has a standard normal prior.
  result.loss += parameters.back() * parameters.back() / 2;
  result.gradient.back() += parameters.back();
  result.hessian.back() += 1;
  return result;
}

// Returns the inverse of the Hessian times the gradient.
DoubleVector solve_blend_newton_step(const BlendDerivatives& derivatives) {
  DoubleVector step = derivatives.gradient;
  Matrix factor{step.size(), step.size(), derivatives.hessian};
  factorise_cholesky(factor);
  solve_cholesky(factor, step);
  return step;
}

}  // namespace

Blend fit_blend(const BlendProblem& problem, std::span<const BlendFeature> features) {
  constexpr size_t max_evaluation_count = 100;
  constexpr double loss_tolerance = 1e-5;
  DoubleVector parameters(features.size() + 1);
  for (size_t f = 0; f < features.size(); ++f) parameters[f] = features[f].prior_mode;
  BlendDerivatives derivatives = compute_blend_derivatives(problem, features, parameters);
  // Newton's method. A step is halved until it lowers the loss.
  double max_step_size = 1;
  for (size_t evaluation = 0; evaluation < max_evaluation_count; ++evaluation) {
    const DoubleVector step = solve_blend_newton_step(derivatives);
    double decrement = 0;
    double step_size = max_step_size;
    for (size_t f = 0; f < step.size(); ++f) {
      decrement += step[f] * derivatives.gradient[f];
      if (f < features.size() && step[f] > 0)
        step_size = std::min(step_size, 0.9 * parameters[f] / step[f]);
    }
    if (!(decrement > loss_tolerance)) break;
    DoubleVector next_parameters = parameters;
    for (size_t f = 0; f < step.size(); ++f) next_parameters[f] -= step_size * step[f];
    BlendDerivatives next = compute_blend_derivatives(problem, features, next_parameters);
    const bool is_accepted = next.loss < derivatives.loss;
    max_step_size = is_accepted ? 1 : step_size / 2;
    if (!is_accepted) continue;
    parameters = std::move(next_parameters);
    derivatives = std::move(next);
  }
  return {{parameters.begin(), parameters.end() - 1}, parameters.back()};
}

}  // namespace ballast
