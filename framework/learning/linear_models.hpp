#pragma once

#include <ballast/learning/predictor.hpp>
#include <ballast/statistics/pairwise.hpp>
#include <ballast/statistics/splits.hpp>

// Linear classifiers on a matrix with one feature vector per training item.
namespace ballast {

/// A set of affine functions of a feature vector.
struct LinearDecisionFunction {
  Matrix coefficients;  ///< One row per function: its weights, then its intercept.

  [[nodiscard]] DoubleVector operator()(std::span<const double> vector) const;
  /// Throws an InputError unless `tree` holds `function_count` functions.
  static LinearDecisionFunction load(const DataTree& tree, size_t function_count);
  [[nodiscard]] DataTree save() const;
};

/// Returns the class and group of each training item, with its row as the item index.
std::vector<LabelledItem> make_labelled_items(const TrainingSet& training_set);

/// Predicts the class with the maximum score. Ties go to the lowest class index.
Prediction make_argmax_prediction(DoubleVector scores);

/// Fits a nearest-centroid classifier: the class whose mean is nearest in Euclidean distance has
/// the maximum score. Collective; the columns are partitioned among the ranks.
LinearDecisionFunction fit_nearest_mean(const TrainingSet& training_set,
                                        const DistributedMatrix& vectors);

struct LogisticOptions {
  bool use_l1_penalty = false;
  double cost = 0;  ///< The inverse regularisation strength, C.
};

/// Fits one-versus-all logistic regression with LIBLINEAR on standardised features. The scores are
/// log-odds. Collective; the classes are partitioned among the ranks.
LinearDecisionFunction fit_logistic(const TrainingSet& training_set, const Matrix& vectors,
                                    const LogisticOptions& options);

/// Applies the sigmoid to each class's `log_odds`, and normalises the results to sum to 1.
DoubleVector compute_one_versus_all_probabilities(DoubleVector log_odds);

/// Throws an InputError in a build without LIBLINEAR.
void require_liblinear();

}  // namespace ballast
