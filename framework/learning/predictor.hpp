#pragma once

#include <ballast/learning/distributed_items.hpp>
#include <ballast/learning/internal_validation.hpp>
#include <ballast/learning/replay_log.hpp>

namespace ballast {

/// The input of an estimator. It contains no test items.
struct TrainingSet {
  DistributedItems items;
  /// The class index or regression target of each item, replicated on all ranks.
  DoubleVector targets;
  size_t class_count = 0;  ///< 0 in regression
  Seed seed{0};
  /// Called collectively between rounds, with the completed fraction of the fit.
  std::function<void(double progress)> on_progress = [](double /*progress*/) {};

  /// The group id of each item; empty if the items are not grouped.
  std::vector<size_t> groups;
  /// Records search results, so that a fit that was interrupted between rounds can replay them.
  ReplayLog replay_log;
  /// The positive weight of each item in the loss; empty if all are equal.
  DoubleVector item_weights;
  /// Called on every rank by a learner that has validation folds.
  std::function<void(const InternalValidation&)> on_validation = [](const InternalValidation&) {};

  /// Returns a copy for a phase that spans [`begin`, `end`] of the fit's progress.
  [[nodiscard]] TrainingSet make_phase(double begin, double end) const;

  [[nodiscard]] DoubleVector compute_class_sizes() const;
  [[nodiscard]] size_t size() const { return targets.size(); }
  [[nodiscard]] size_t get_class_index(size_t row) const {
    return static_cast<size_t>(targets[row]);
  }
};

struct Prediction {
  double value = 0;            ///< The class index or regression value.
  DoubleVector scores;         ///< One per class; the predicted class has the maximum.
  DoubleVector staged_values;  ///< The value after each round; empty unless `is_staged` was set.
};

/// A fitted model. Its methods are thread-safe.
class Predictor {
 public:
  virtual ~Predictor() = default;

  [[nodiscard]] virtual Prediction predict(const Item& item, bool is_staged) const = 0;
  [[nodiscard]] virtual size_t get_round_count() const = 0;
  [[nodiscard]] virtual size_t get_class_count() const = 0;
  [[nodiscard]] virtual const Channels& get_channels() const = 0;
  /// Whether scores are probabilities.
  [[nodiscard]] virtual bool is_probabilistic() const = 0;
  /// Serialises the model. The attribute `kind` selects the loader in `load_predictor`.
  [[nodiscard]] virtual DataTree save() const = 0;
};

}  // namespace ballast
