#pragma once

#include <ballast/learning/region_predictor.hpp>
#include <ballast/learning/search/glm.hpp>

namespace ballast {

/// A linear, logistic or multinomial model on the square roots of the masses in a few regions.
class SparseModel : public RegionPredictor {
 public:
  static constexpr const char* kind = "sparse";

  /// Feature j of `model` is that of `regions[j]`. Raw scores are multiplied by
  /// `calibration_scale`.
  static SparseModel from_glm(RegionSpace space, const std::vector<Region>& regions,
                              const Glm& model, double calibration_scale);
  static SparseModel load(const DataTree& tree);

  [[nodiscard]] const DoubleVector& get_intercepts() const { return intercepts_; }
  /// Returns the calibrated raw scores, as Objective defines them.
  [[nodiscard]] DoubleVector compute_raw_scores(const Item& item) const;
  [[nodiscard]] Prediction predict(const Item& item, bool is_staged) const override;
  [[nodiscard]] size_t get_round_count() const override { return 1; }
  [[nodiscard]] size_t get_class_count() const override { return objective_.get_class_count(); }
  [[nodiscard]] bool is_probabilistic() const override { return true; }
  [[nodiscard]] DataTree save() const override;

  [[nodiscard]] std::vector<RegionImportance> compute_importances() const override;
  [[nodiscard]] Attribution compute_attribution(const Item& item,
                                                size_t class_index) const override;

 private:
  SparseModel(RegionSpace space, std::vector<Region> regions, Objective objective)
      : RegionPredictor(std::move(space), std::move(regions)), objective_(objective) {}

  [[nodiscard]] double compute_contribution(size_t output, size_t region_index, float mass) const;

  Objective objective_;
  DoubleVector intercepts_;    // the raw scores of an item whose features are their means
  DoubleVector coefficients_;  // outputs x regions
  // One per region.
  DoubleVector feature_means_;
  DoubleVector importances_;
  DoubleVector thresholds_;  // the mass that best separates the training items
};

}  // namespace ballast
