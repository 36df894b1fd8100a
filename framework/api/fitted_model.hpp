#pragma once

#include <ballast/api/sample.hpp>
#include <ballast/core/random.hpp>
#include <ballast/parallel/context.hpp>
#include <ballast/statistics/novelty.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

#include <filesystem>

namespace ballast {

struct Model;

/// The strings are the YAML values of the config keys of the same names. An empty one selects the
/// config's default.
struct FitOptions {
  std::string pipeline;
  std::string model;
  bool is_regression = false;
  std::uint64_t seed = default_seed;
  std::string select;
  std::string evaluation;  ///< the splits of `cross_validate`, and the settings of `select`
  std::string mass;        ///< the dataset option
};

/// The prediction for one item.
struct Answer {
  std::string label;
  double value = 0;        ///< the index of that class or, in regression, the predicted number
  DoubleVector scores;     ///< one per class
  size_t point_count = 0;  ///< of the item before the pipeline: its points, vertices or pixels
  Novelty novelty;         ///< how far the item is from the training items
};

/// Runs the pipeline of `model` on the raw `item`, in place, and predicts it.
Answer predict_answer(const Model& model, Item& item, const std::string& id);

/// Returns a sentence that lists the outliers among `answers`; empty if there are none.
std::string describe_outliers(std::span<const Answer> answers,
                              const std::function<std::string(size_t index)>& format_item_name);

/// An immutable, fitted pipeline and model. Its methods are thread-safe.
class FittedModel {
 public:
  /// Fits the model that `ballast train` fits to the same items. Collective.
  static FittedModel fit(const Context& context, const Sample& sample,
                         const FitOptions& options = {});
  /// Reads a file written by `save` or `ballast train`.
  static FittedModel load(const std::filesystem::path& file);
  static FittedModel from_tree(DataTree tree);

  explicit FittedModel(Model model);

  /// Predicts one item, without communication.
  [[nodiscard]] Answer predict(Measure measure) const;
  /// Predicts this rank's entries of `sample`. Collective.
  [[nodiscard]] std::vector<Answer> predict(const Context& context, const Sample& sample) const;

  /// Calls `callback` in parallel with the index of each local entry of `sample`, and the entry as
  /// a validated input of the model's pipeline. Collective.
  void for_each_input(const Context& context, const Sample& sample,
                      const std::function<void(size_t index, Item&)>& callback) const;

  [[nodiscard]] const StringVector& classes() const;
  [[nodiscard]] const Model& get_model() const { return *model_; }

  /// Writes a file for `load`, `ballast predict` and `ballast explain`. Call it on one rank.
  void save(const std::filesystem::path& file) const;
  /// Returns the contents of that file, for `from_tree`.
  [[nodiscard]] DataTree to_tree() const;

 private:
  std::shared_ptr<const Model> model_;
};

struct CrossValidationResult {
  struct Fold {
    size_t repeat = 0;
    size_t fold = 0;
    std::vector<size_t> test_indices;  ///< into the items of all ranks
    FoldPredictions predictions;
    MetricValues metrics;
  };

  StringVector classes;  ///< empty in regression
  std::vector<Fold> folds;
  std::vector<MetricValues> repeat_metrics;  ///< of each repeat's pooled predictions
  /// Of each batch's predictions in all repeats; empty if the entries have no batches.
  std::map<std::string, MetricValues> batch_metrics;
};

/// Evaluates `options` on the splits that `ballast run` uses for the same items. Collective.
CrossValidationResult cross_validate(const Context& context, const Sample& sample,
                                     const FitOptions& options = {});

}  // namespace ballast
