#pragma once

#include <ballast/learning/objective.hpp>
#include <ballast/parallel/communicator.hpp>
#include <ballast/statistics/matrix.hpp>

// Ridge-penalised linear, logistic and multinomial regression on a few features. Every rank holds
// all rows, and gets the same bits.
namespace ballast {

struct GlmProblem {
  Objective objective;
  DoubleVector targets;  ///< standardised in regression
  DoubleVector weights;  ///< of mean 1 over the training rows, and 0 for held-out rows

  /// Normalises `weights` and, in regression, standardises `targets` under them.
  GlmProblem(size_t class_count, DoubleVector row_targets, DoubleVector row_weights);

  /// Partitions the work on the training rows among the ranks, if there are enough rows. Fits and
  /// `sum_over_chunks` are then collective.
  void distribute_rows(const Communicator& new_communicator);
  /// Returns this rank's range of `training_rows`.
  [[nodiscard]] Range get_local_rows() const;

  /// Adds the terms of `rows`, a range of `training_rows`, to `sums`. It must be thread-safe.
  using ChunkFunction = std::function<void(Range rows, std::span<double> sums)>;
  /// Calls `add_chunk` on the chunks of the local rows, and returns the `sum_count` sums over all
  /// ranks. The chunks depend only on the row count, and are added in order.
  [[nodiscard]] DoubleVector sum_over_chunks(size_t sum_count,
                                             const ChunkFunction& add_chunk) const;

  /// The penalty term is half this times the squared coefficient of a standardised feature.
  double penalty = 0.1;
  double target_mean = 0;
  double target_scale = 1;
  double total_weight = 0;
  std::vector<size_t> training_rows;  ///< the rows of positive weight
  Communicator communicator;          ///< the ranks that share the work of a fit
};

/// A feature column, standardised under the weights of a GlmProblem.
struct GlmFeature {
  DoubleVector values;
  DoubleVector training_values;  ///< those of `GlmProblem::training_rows`
  double mean = 0;
  double scale = 1;

  GlmFeature(DoubleVector raw_values, const GlmProblem& problem);
};

/// A fitted model. Adding or removing a feature refits it, starting from the current coefficients.
class Glm {
 public:
  /// Fits the intercepts. `problem` must outlive this object.
  explicit Glm(const GlmProblem& problem);

  void add_feature(std::shared_ptr<const GlmFeature> feature);
  void remove_feature(size_t index);
  /// Makes the first feature the last.
  void rotate_features();

  [[nodiscard]] const GlmProblem& get_problem() const { return *problem_; }
  [[nodiscard]] size_t get_feature_count() const { return features_.size(); }
  [[nodiscard]] const GlmFeature& get_feature(size_t index) const { return *features_[index]; }
  /// Returns the coefficient of standardised feature `index`.
  [[nodiscard]] double get_coefficient(size_t output, size_t index) const {
    return coefficients_[output][index + 1];
  }
  [[nodiscard]] double get_intercept(size_t output) const { return coefficients_[output][0]; }
  /// Returns a row-major matrix, `rows` x outputs. They may be held-out rows.
  [[nodiscard]] DoubleVector compute_raw_scores(std::span<const size_t> rows) const;
  /// Returns the penalised negative log-likelihood. In regression, the variance is profiled out.
  [[nodiscard]] double get_loss() const;
  /// Returns, for each feature, Wald's estimate of the loss that its removal would add.
  [[nodiscard]] DoubleVector estimate_removal_losses() const;

  /// The quantities of the score test for a new feature, for one output. Each vector has an entry
  /// per row of a range of the local training rows.
  struct ScoreTerms {
    DoubleVector residuals;   ///< the negative gradient of the loss
    DoubleVector curvatures;  ///< the diagonal of its Hessian
    /// The columns of the design matrix times `curvatures`, whitened. The squared norm of a
    /// feature's products with them is the part of the feature's information that the model already
    /// has.
    std::vector<DoubleVector> basis;
  };
  [[nodiscard]] ScoreTerms compute_score_terms(size_t output, Range rows) const;

 private:
  using Coefficients = std::vector<DoubleVector>;  // outputs x (1 + features)
  using RowValues = std::vector<DoubleVector>;     // outputs x rows

  // Each `rows` is a range of the local training rows.
  void refit();
  void update_predictions();
  [[nodiscard]] Coefficients update_derivatives();
  [[nodiscard]] std::span<const double> get_design_column(size_t column, Range rows) const;
  [[nodiscard]] DoubleVector compute_curvatures(size_t output, Range rows) const;
  [[nodiscard]] DoubleVector compute_residuals(size_t output, Range rows) const;
  [[nodiscard]] double get_column_penalty(size_t column) const;
  [[nodiscard]] double get_precision() const;
  [[nodiscard]] RowValues multiply_design(const Coefficients& coefficients, Range rows) const;
  void multiply_transposed_design(const DoubleVector& row_values, Range rows,
                                  std::span<double> products) const;
  [[nodiscard]] Coefficients multiply_hessian(const Coefficients& direction) const;
  [[nodiscard]] Coefficients solve_newton_step(Coefficients gradient) const;

  const GlmProblem* problem_;
  size_t output_count_;
  DoubleVector intercept_column_;
  std::vector<std::shared_ptr<const GlmFeature>> features_;
  Coefficients coefficients_;
  RowValues predictions_;  // of all training rows, but set only for the local ones
  double objective_value_ = 0;
  std::vector<Matrix> cholesky_factors_;  // of the Hessian's diagonal block for each output
};

}  // namespace ballast
