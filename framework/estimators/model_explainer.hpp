#pragma once

#include <ballast/estimators/model_explanation.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/pipeline/provenance.hpp>

namespace ballast {

/// The regions that contribute most to the score of one item's predicted class.
struct ItemExplanation {
  struct Finding {
    double contribution = 0;
    std::string description;                         ///< such as "6 H1 points born in [0.31, 0.52]"
    std::vector<Provenance::BarOrigin> bar_origins;  ///< of the bars in the region, longest first
  };

  Prediction prediction;
  std::optional<double> probability;  ///< of the predicted class, if the model has probabilities
  std::string score_name;
  double score = 0;
  double base_value = 0;
  std::vector<Finding> findings;  ///< in decreasing absolute contribution
  size_t other_region_count = 0;  ///< the remaining regions with a non-zero contribution
  double other_contribution = 0;
};

/// The filtration value beyond which a diagram channel cannot affect a prediction.
struct MaxFiltrationScale {
  Channel channel;
  double scale = 0;  ///< may be infinite
};

/// Explains a model whose features are region masses. Its methods are thread-safe.
class ModelExplainer {
 public:
  /// Keeps a reference to `model`. Throws an InputError unless `has_regions(model)`.
  explicit ModelExplainer(const Model& model);

  /// Returns all regions, in decreasing importance.
  [[nodiscard]] std::vector<ExplainedRegion> list_regions() const;
  /// Returns an entry for each diagram channel that has a region with non-zero importance.
  [[nodiscard]] std::vector<MaxFiltrationScale> compute_max_scales() const;

  // The next two methods run the model's pipeline on the raw `item`, in place.

  /// `class_index` defaults to the predicted class.
  [[nodiscard]] ItemAttribution compute_attribution(Item& item, const std::string& id,
                                                    std::optional<size_t> class_index) const;
  [[nodiscard]] ItemExplanation explain_item(Item& item, const std::string& id,
                                             size_t max_finding_count) const;

 private:
  [[nodiscard]] size_t get_class_index(const Prediction& prediction) const {
    return model_.classes.empty() ? 0 : static_cast<size_t>(prediction.value);
  }

  const Model& model_;
  const RegionPredictor& predictor_;
  std::vector<RuleFormatter> formatters_;
  std::vector<size_t> ranked_indices_;
};

}  // namespace ballast
