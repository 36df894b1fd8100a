#include <ballast/learning/ridge/ridge_model.hpp>

namespace ballast {

RidgeModel RidgeModel::from_candidates(RegionSpace space, std::span<const Region> candidates,
                                       RidgeFunction function) {
  const std::vector<size_t> columns = function.list_columns();
  function.renumber_columns(columns);
  std::vector<Region> regions;
  regions.reserve(columns.size());
  for (const size_t column : columns) regions.push_back(candidates[column]);
  return {std::move(space), std::move(regions), std::move(function)};
}

Prediction RidgeModel::predict(const Item& item, bool is_staged) const {
  const DoubleVector raw_scores = function_.compute_raw_scores(compute_masses(item));
  const double value = function_.get_objective().predict_value(raw_scores);
  return {value, function_.get_objective().compute_probabilities(raw_scores),
          DoubleVector(is_staged ? 1 : 0, value)};
}

std::vector<RegionImportance> RidgeModel::compute_importances() const {
  std::call_once(importances_->is_computed, [&] {
    importances_->values = function_.compute_importances(get_regions().size());
  });
  return importances_->values;
}

Attribution RidgeModel::compute_attribution(const Item& item, size_t class_index) const {
  return function_.compute_attribution(compute_masses(item), class_index);
}

DataTree RidgeModel::save() const {
  DataTree tree = save_regions(kind);
  tree.attributes["class_count"] = checked_cast<std::int64_t>(get_class_count());
  tree.groups["ridge"] = function_.save();
  return tree;
}

RidgeModel RidgeModel::load(const DataTree& tree) {
  RegionSpace space = deserialise_region_space(tree.get_group("channels"));
  std::vector<Region> regions = deserialise_regions(tree.get_group("regions"), space.channels);
  RidgeFunction function = RidgeFunction::load(
      tree.get_group("ridge"), static_cast<size_t>(tree.get_int64("class_count")), regions.size());
  return {std::move(space), std::move(regions), std::move(function)};
}

}  // namespace ballast
