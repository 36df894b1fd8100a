#pragma once

#include <ballast/learning/ridge/ridge_function.hpp>

#include <memory>
#include <mutex>

namespace ballast {

/// Ridge regression or classification on the masses in regions, linear or with kernels.
class RidgeModel : public RegionPredictor {
 public:
  static constexpr const char* kind = "ridge";

  /// Column j of `function` is the mass in `candidates[j]`. Only the regions that it reads are
  /// kept.
  static RidgeModel from_candidates(RegionSpace space, std::span<const Region> candidates,
                                    RidgeFunction function);
  static RidgeModel load(const DataTree& tree);

  [[nodiscard]] Prediction predict(const Item& item, bool is_staged) const override;
  [[nodiscard]] size_t get_round_count() const override { return 1; }
  [[nodiscard]] size_t get_class_count() const override {
    return function_.get_objective().get_class_count();
  }
  [[nodiscard]] bool is_probabilistic() const override { return true; }
  [[nodiscard]] DataTree save() const override;

  [[nodiscard]] std::vector<RegionImportance> compute_importances() const override;
  [[nodiscard]] Attribution compute_attribution(const Item& item,
                                                size_t class_index) const override;

 private:
  RidgeModel(RegionSpace space, std::vector<Region> regions, RidgeFunction function)
      : RegionPredictor(std::move(space), std::move(regions)), function_(std::move(function)) {}

  RidgeFunction function_;
  // The importances of a kernel cost as much as a hundred predictions, so they are computed once.
  struct ImportanceCache {
    std::once_flag is_computed;
    std::vector<RegionImportance> values;
  };
  std::shared_ptr<ImportanceCache> importances_ = std::make_shared<ImportanceCache>();
};

}  // namespace ballast
