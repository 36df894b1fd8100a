#pragma once

#include <ballast/learning/predictor.hpp>
#include <ballast/regions/mass_evaluator.hpp>

namespace ballast {

/// A region's feature importance, and its split with the highest gain.
struct RegionImportance {
  double importance = 0;
  double threshold = 0;
  size_t class_index = 0;  ///< The class whose score changes when the mass exceeds `threshold`.
  bool increases_score = true;  ///< Whether that score, or the regression value, increases.
};

/// An additive explanation of a score: `base_value` plus one contribution per region.
struct Attribution {
  std::string score_name;
  double base_value = 0;
  std::vector<float> masses;
  DoubleVector contributions;
};

/// An interpretable predictor whose only features are the masses of an item in a list of regions.
class RegionPredictor : public Predictor {
 public:
  [[nodiscard]] const Channels& get_channels() const final { return space_.channels; }
  [[nodiscard]] const RegionSpace& get_space() const { return space_; }
  [[nodiscard]] const std::vector<Region>& get_regions() const { return regions_; }

  /// Returns one entry per region.
  [[nodiscard]] virtual std::vector<RegionImportance> compute_importances() const = 0;
  [[nodiscard]] virtual Attribution compute_attribution(const Item& item,
                                                        size_t class_index) const = 0;

 protected:
  RegionPredictor(RegionSpace space, std::vector<Region> regions)
      : space_(std::move(space)), regions_(std::move(regions)), mass_evaluator_(space_, regions_) {}

  [[nodiscard]] std::vector<float> compute_masses(const Item& item) const {
    return mass_evaluator_.evaluate(item);
  }

  [[nodiscard]] DataTree save_regions(const std::string& kind) const {
    return {.attributes = {{"kind", kind}},
            .groups = {{"channels", to_tree(space_)}, {"regions", to_tree(regions_)}}};
  }

 private:
  RegionSpace space_;
  std::vector<Region> regions_;
  MassEvaluator mass_evaluator_;
};

}  // namespace ballast
