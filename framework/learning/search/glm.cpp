#include <ballast/learning/cholesky.hpp>
#include <ballast/learning/search/column_products.hpp>
#include <ballast/learning/search/glm.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

double compute_dot(const std::vector<DoubleVector>& a, const std::vector<DoubleVector>& b) {
  double sum = 0;
  for (size_t k = 0; k < a.size(); ++k) sum += multiply_columns(a[k], b[k]);
  return sum;
}

void add_scaled(std::vector<DoubleVector>& sum, double factor,
                const std::vector<DoubleVector>& term) {
  for (size_t k = 0; k < sum.size(); ++k) add_scaled_column(sum[k], factor, term[k]);
}

}  // namespace

Glm::Glm(const GlmProblem& problem)
    : problem_(&problem),
      output_count_(problem.objective.get_output_count()),
      intercept_column_(problem.training_rows.size(), 1),
      coefficients_(output_count_, DoubleVector(1)),
      predictions_(output_count_, DoubleVector(problem.training_rows.size())) {
  refit();
}

void Glm::add_feature(std::shared_ptr<const GlmFeature> feature) {
  features_.push_back(std::move(feature));
  for (DoubleVector& coefficients : coefficients_) coefficients.push_back(0);
  refit();
}

void Glm::remove_feature(size_t index) {
  // The remaining features take over what they can of its contribution, which keeps the start of
  // Newton's method near the optimum when features are correlated.
  for (size_t k = 0; k < output_count_; ++k) {
    DoubleVector& coefficients = coefficients_[k];
    DoubleVector covariances(coefficients.size());
    covariances[index + 1] = 1;
    solve_cholesky(cholesky_factors_[k], covariances);
    const double step = coefficients[index + 1] / covariances[index + 1];
    for (size_t j = 0; j < coefficients.size(); ++j) coefficients[j] -= step * covariances[j];
    coefficients.erase(coefficients.begin() + checked_cast<std::ptrdiff_t>(index + 1));
  }
  features_.erase(features_.begin() + checked_cast<std::ptrdiff_t>(index));
  refit();
}

void Glm::rotate_features() {
  std::ranges::rotate(features_, features_.begin() + 1);
  for (DoubleVector& coefficients : coefficients_)
    std::rotate(coefficients.begin() + 1, coefficients.begin() + 2, coefficients.end());
  refit();
}

std::span<const double> Glm::get_design_column(size_t column, Range rows) const {
  return std::span(column == 0 ? intercept_column_ : features_[column - 1]->training_values)
      .subspan(rows.begin, rows.size());
}

DoubleVector Glm::compute_raw_scores(std::span<const size_t> rows) const {
  DoubleVector scores;
  for (const size_t row : rows) {
    for (const DoubleVector& coefficients : coefficients_) {
      double score = coefficients[0];
      for (size_t j = 0; j < features_.size(); ++j)
        score += coefficients[j + 1] * features_[j]->values[row];
      scores.push_back(score);
    }
  }
  return scores;
}

Glm::RowValues Glm::multiply_design(const Coefficients& coefficients, Range rows) const {
  RowValues products;
  for (const DoubleVector& factors : coefficients) {
    DoubleVector& column = products.emplace_back(rows.size(), factors[0]);
    for (size_t j = 1; j < factors.size(); ++j)
      add_scaled_column(column, factors[j], get_design_column(j, rows));
  }
  return products;
}

void Glm::multiply_transposed_design(const DoubleVector& row_values, Range rows,
                                     std::span<double> products) const {
  for (size_t j = 0; j < products.size(); ++j)
    products[j] = multiply_columns(row_values, get_design_column(j, rows));
}

DoubleVector Glm::compute_residuals(size_t output, Range rows) const {
  DoubleVector residuals(rows.size());
  for (size_t i = rows.begin; i < rows.end; ++i) {
    const size_t row = problem_->training_rows[i];
    residuals[i - rows.begin] = problem_->weights[row] *
                                (problem_->objective.encode_target(problem_->targets[row], output) -
                                 predictions_[output][i]);
  }
  return residuals;
}

DoubleVector Glm::compute_curvatures(size_t output, Range rows) const {
  const bool is_regression = problem_->objective.get_class_count() == 0;
  DoubleVector curvatures(rows.size());
  for (size_t i = rows.begin; i < rows.end; ++i) {
    const double p = predictions_[output][i];
    curvatures[i - rows.begin] =
        problem_->weights[problem_->training_rows[i]] * (is_regression ? 1 : p * (1 - p));
  }
  return curvatures;
}

void Glm::update_predictions() {
  const Objective& objective = problem_->objective;
  objective_value_ = problem_->sum_over_chunks(1, [&](Range rows, std::span<double> sums) {
    const RowValues scores = multiply_design(coefficients_, rows);
    DoubleVector raw_scores(output_count_);
    DoubleVector predictions(output_count_);
    double loss = 0;
    for (size_t i = rows.begin; i < rows.end; ++i) {
      for (size_t k = 0; k < output_count_; ++k) raw_scores[k] = scores[k][i - rows.begin];
      objective.apply_inverse_link(raw_scores, predictions);
      for (size_t k = 0; k < output_count_; ++k) predictions_[k][i] = predictions[k];
      const size_t row = problem_->training_rows[i];
      loss += problem_->weights[row] * objective.compute_loss(predictions, problem_->targets[row]);
    }
    sums[0] = loss;
  })[0];
  for (const DoubleVector& coefficients : coefficients_) {
    for (size_t j = 0; j < coefficients.size(); ++j)
      objective_value_ += get_column_penalty(j) * coefficients[j] * coefficients[j] / 2;
  }
}

// Factorises the diagonal blocks of the Hessian, and returns the negative gradient.
Glm::Coefficients Glm::update_derivatives() {
  const size_t size = 1 + features_.size();
  // For each output: the gradient, then the rows of the lower triangle of its block.
  const size_t stride = size + size * (size + 1) / 2;
  const DoubleVector totals =
      problem_->sum_over_chunks(output_count_ * stride, [&](Range rows, std::span<double> sums) {
        DoubleVector weighted_column(rows.size());
        for (size_t k = 0; k < output_count_; ++k) {
          multiply_transposed_design(compute_residuals(k, rows), rows,
                                     sums.subspan(k * stride, size));
          const DoubleVector curvatures = compute_curvatures(k, rows);
          for (size_t a = 0, offset = k * stride + size; a < size; offset += ++a) {
            std::ranges::transform(curvatures, get_design_column(a, rows), weighted_column.begin(),
                                   std::multiplies());
            multiply_transposed_design(weighted_column, rows, sums.subspan(offset, a + 1));
          }
        }
      });
  cholesky_factors_.assign(output_count_, {size, size, DoubleVector(size * size)});
  Coefficients gradient(output_count_, DoubleVector(size));
  for (size_t k = 0; k < output_count_; ++k) {
    DoubleVector& block = cholesky_factors_[k].values;
    for (size_t a = 0, offset = k * stride + size; a < size; offset += ++a) {
      gradient[k][a] = totals[k * stride + a] - get_column_penalty(a) * coefficients_[k][a];
      std::copy_n(&totals[offset], a + 1, &block[a * size]);
      block[a * size + a] += get_column_penalty(a);
    }
    factorise_cholesky(cholesky_factors_[k]);
  }
  return gradient;
}

Glm::Coefficients Glm::multiply_hessian(const Coefficients& direction) const {
  const size_t size = 1 + features_.size();
  const DoubleVector totals =
      problem_->sum_over_chunks(output_count_ * size, [&](Range rows, std::span<double> sums) {
        RowValues changes = multiply_design(direction, rows);
        DoubleVector means(rows.size());
        DoubleVector weights(rows.size());
        for (size_t i = 0; i < weights.size(); ++i)
          weights[i] = problem_->weights[problem_->training_rows[rows.begin + i]];
        for (size_t k = 0; k < output_count_; ++k) {
          const double* const predictions = predictions_[k].data() + rows.begin;
          for (size_t i = 0; i < means.size(); ++i) means[i] += predictions[i] * changes[k][i];
        }
        for (size_t k = 0; k < output_count_; ++k) {
          const double* const predictions = predictions_[k].data() + rows.begin;
          for (size_t i = 0; i < means.size(); ++i)
            changes[k][i] = weights[i] * predictions[i] * (changes[k][i] - means[i]);
          multiply_transposed_design(changes[k], rows, sums.subspan(k * size, size));
        }
      });
  Coefficients products = direction;
  for (size_t k = 0; k < output_count_; ++k) {
    for (size_t j = 0; j < size; ++j)
      products[k][j] = totals[k * size + j] + get_column_penalty(j) * direction[k][j];
  }
  return products;
}

// Conjugate gradients, preconditioned by the diagonal blocks, so that the cost is linear in the
// class count. With one output the preconditioner is the Hessian.
Glm::Coefficients Glm::solve_newton_step(Coefficients gradient) const {
  const auto precondition = [&](Coefficients values) {
    for (size_t k = 0; k < output_count_; ++k) solve_cholesky(cholesky_factors_[k], values[k]);
    return values;
  };
  Coefficients direction = precondition(gradient);
  if (output_count_ == 1) return direction;
  Coefficients step(output_count_, DoubleVector(1 + features_.size()));
  double residual_norm = compute_dot(gradient, direction);
  const double tolerance = 1e-2 * residual_norm;
  for (int iteration = 0; iteration < 30 && residual_norm > tolerance; ++iteration) {
    const Coefficients product = multiply_hessian(direction);
    const double step_length = residual_norm / compute_dot(direction, product);
    add_scaled(step, step_length, direction);
    add_scaled(gradient, -step_length, product);
    Coefficients next_direction = precondition(gradient);
    const double next_norm = compute_dot(gradient, next_direction);
    add_scaled(next_direction, next_norm / residual_norm, direction);
    direction = std::move(next_direction);
    residual_norm = next_norm;
  }
  return step;
}

// Newton's method with a backtracking line search.
void Glm::refit() {
  // In nats. With many classes the loss is large, and convergence is only linear.
  const double tolerance = output_count_ > 8 ? 0.01 * static_cast<double>(output_count_) : 1e-3;
  update_predictions();
  for (int iteration = 0;; ++iteration) {
    const Coefficients gradient = update_derivatives();
    const Coefficients step = solve_newton_step(gradient);
    if (iteration == 50 || compute_dot(gradient, step) * get_precision() < tolerance) return;
    const double previous_value = objective_value_;
    add_scaled(coefficients_, 1, step);
    update_predictions();
    for (double length = 0.5; objective_value_ > previous_value && length > 1e-6; length /= 2) {
      add_scaled(coefficients_, -length, step);
      update_predictions();
    }
  }
}

// The intercept's penalty only keeps it finite for a class without training rows.
double Glm::get_column_penalty(size_t column) const {
  return column == 0 ? 1e-3 : problem_->penalty;
}

// The factor that turns the objective into a log-likelihood: in regression, 1 / variance.
double Glm::get_precision() const {
  if (problem_->objective.get_class_count() > 0) return 1;
  return problem_->total_weight / std::max(2 * objective_value_, 1e-12);
}

double Glm::get_loss() const {
  if (problem_->objective.get_class_count() > 0) return objective_value_;
  return -problem_->total_weight / 2 * std::log(get_precision());
}

DoubleVector Glm::estimate_removal_losses() const {
  DoubleVector losses(features_.size());
  for (size_t j = 0; j < losses.size(); ++j) {
    for (size_t k = 0; k < output_count_; ++k) {
      DoubleVector covariances(1 + features_.size());
      covariances[j + 1] = 1;
      solve_cholesky(cholesky_factors_[k], covariances);
      losses[j] += get_precision() * std::pow(get_coefficient(k, j), 2) / (2 * covariances[j + 1]);
    }
  }
  return losses;
}

Glm::ScoreTerms Glm::compute_score_terms(size_t output, Range rows) const {
  ScoreTerms terms{compute_residuals(output, rows), compute_curvatures(output, rows)};
  for (const double scale = std::sqrt(get_precision()); double& residual : terms.residuals)
    residual *= scale;
  // Forward substitution, for all rows at once.
  const Matrix& factor = cholesky_factors_[output];
  for (size_t a = 0; a < factor.row_count; ++a) {
    DoubleVector column(std::from_range, get_design_column(a, rows));
    for (size_t i = 0; i < column.size(); ++i) column[i] *= terms.curvatures[i];
    for (size_t b = 0; b < a; ++b) add_scaled_column(column, -factor(a, b), terms.basis[b]);
    for (const double scale = 1 / factor(a, a); double& value : column) value *= scale;
    terms.basis.push_back(std::move(column));
  }
  return terms;
}

}  // namespace ballast
