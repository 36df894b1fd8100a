#pragma once

#include <ballast/learning/ensemble.hpp>
#include <ballast/learning/region_predictor.hpp>

namespace ballast {

/// Predicts from the feature values in `row`.
Prediction predict_row(const Ensemble& ensemble, const Objective& objective,
                       std::span<const float> row, bool is_staged);

DataTree to_tree(const Ensemble& ensemble);
Ensemble deserialise_ensemble(const DataTree& data_tree, const Objective& objective,
                              size_t feature_count);

/// A tree ensemble whose features are the masses in regions.
class TreeModel : public RegionPredictor {
 public:
  static constexpr const char* kind = "trees";

  /// Keeps only the `candidates` that `ensemble` splits on, and reindexes its features.
  static TreeModel from_candidates(RegionSpace space, std::span<const Region> candidates,
                                   Ensemble ensemble, Objective objective);
  static TreeModel load(const DataTree& data_tree);

  [[nodiscard]] Prediction predict(const Item& item, bool is_staged) const override;
  [[nodiscard]] size_t get_round_count() const override { return ensemble_.get_round_count(); }
  [[nodiscard]] size_t get_class_count() const override { return objective_.get_class_count(); }
  [[nodiscard]] bool is_probabilistic() const override { return true; }
  [[nodiscard]] DataTree save() const override;

  [[nodiscard]] std::vector<RegionImportance> compute_importances() const override;
  [[nodiscard]] Attribution compute_attribution(const Item& item,
                                                size_t class_index) const override;

 private:
  TreeModel(RegionSpace space, std::vector<Region> regions, Ensemble ensemble, Objective objective);

  Ensemble ensemble_;
  Objective objective_;
};

}  // namespace ballast
