#pragma once

#include <ballast/estimators/model_evidence.hpp>
#include <ballast/estimators/region_sketch.hpp>
#include <ballast/learning/predictor.hpp>
#include <ballast/measure/mass_kind.hpp>
#include <ballast/pipeline/pipeline.hpp>
#include <ballast/statistics/novelty.hpp>

#include <array>

namespace ballast {

/// The statistics of the training items that FoldEvidenceCollector requires, for each region of
/// `Model::evidence`.
struct TrainingSummary {
  std::vector<RegionSketch> sketches;
  /// In regression: the mean target below and above the threshold of the region's rule.
  std::vector<std::array<double, 2>> stump_values;
};

/// Everything that is required to predict from raw input.
struct Model {
  ConfigNode config;        ///< resolved: seed, dataset, pipeline and model
  Channels input_channels;  ///< the dataset's channels, before the pipeline
  StringVector classes;     ///< empty in regression
  std::shared_ptr<const Pipeline> pipeline;
  DataTree
      pipeline_state;  ///< the state of the pipeline's fitted stages, and the covariate encoding
  std::shared_ptr<const Predictor> predictor;
  std::vector<MassKind> mass_kinds;  ///< one per input channel of the predictor
  DataTree input_schema;             ///< of the training dataset
  /// With `select`: the attribute `chosen`, and the arrays `settings` and `scores` of all
  /// candidates.
  DataTree selection;
  /// The result of `round_rules`. These rules are only printed, and do not affect predictions.
  DataTree rounded_rules;
  ModelEvidence evidence;
  TrainingSummary training_summary;  ///< not saved
  /// Of the training items after the pipeline; not fitted in a model of format 1.
  NoveltyReference novelty_reference;

  /// Whether an item needs `Pipeline::run_fitted` after the shared phase.
  [[nodiscard]] bool has_fitted_phase() const;

  /// Runs the pipeline on the raw `item`, in place, and predicts it.
  [[nodiscard]] Prediction predict(Item& item, const std::string& id) const;

  /// Returns the class name for a predicted `value`, or the number in regression.
  [[nodiscard]] std::string format_prediction(double value) const;

  /// The inverse is `load_model`.
  [[nodiscard]] DataTree save() const;
};

/// Returns the kind of mass of each channel of `items`. Collective.
std::vector<MassKind> detect_mass_kinds(const DistributedItems& items);

}  // namespace ballast
