#include <ballast/estimators/model_evidence.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr std::pair<const char*, double RegionEvidence::*> scalar_evidence_fields[] = {
    {"effect_size", &RegionEvidence::effect_size},
    {"held_out_score", &RegionEvidence::held_out_score},
    {"stability", &RegionEvidence::stability}};

constexpr std::pair<const char*, double ChanceTest::*> chance_test_fields[] = {
    {"score", &ChanceTest::score},
    {"chance_score", &ChanceTest::chance_score},
    {"p_value", &ChanceTest::p_value}};

size_t load_count(const DataTree& tree, const char* name) {
  return static_cast<size_t>(std::max<std::int64_t>(tree.get_int64(name), 0));
}

ChanceTest load_chance_test(const DataTree& tree) {
  ChanceTest test{load_count(tree, "prediction_count")};
  for (const auto& [name, field] : chance_test_fields) {
    if (tree.attributes.contains(name)) test.*field = tree.get_double(name);
  }
  return test;
}

// Unavailable figures are omitted, because a tree with a NaN is unequal to its copy.
void save_chance_test(const ChanceTest& test, DataTree& tree) {
  tree.attributes["prediction_count"] = checked_cast<std::int64_t>(test.item_count);
  for (const auto& [name, field] : chance_test_fields) {
    if (!std::isnan(test.*field)) tree.attributes[name] = test.*field;
  }
}

}  // namespace

ModelEvidence ModelEvidence::load(const DataTree& tree) {
  ModelEvidence evidence{
      .classes = tree.get_strings("classes"),
      .regions = std::vector<RegionEvidence>(tree.get_int64s("representative").size()),
      .test_item_count = load_count(tree, "test_item_count"),
      .compared_fold_count = load_count(tree, "compared_fold_count"),
      .chance_test = load_chance_test(tree)};
  if (tree.groups.contains("sparse_member"))
    evidence.sparse_member_test = load_chance_test(tree.get_group("sparse_member"));
  const size_t region_count = evidence.regions.size();
  const size_t class_count = evidence.classes.size();
  const auto representatives = tree.get_indices("representative", region_count, region_count);
  const std::span means = tree.get_doubles("class_means", region_count * class_count);
  const std::span quartiles = tree.get_doubles("class_quartiles", 3 * means.size());
  for (size_t r = 0; r < region_count; ++r) {
    RegionEvidence& region = evidence.regions[r];
    region.class_means.assign_range(means.subspan(r * class_count, class_count));
    region.class_quartiles.assign_range(quartiles.subspan(3 * r * class_count, 3 * class_count));
    if (representatives[r] < r) region.duplicate_of = representatives[r];
    for (const auto& [name, field] : scalar_evidence_fields) {
      if (tree.arrays.contains(name)) region.*field = tree.get_doubles(name, region_count)[r];
    }
  }
  return evidence;
}

DataTree ModelEvidence::save() const {
  DoubleVector means;
  DoubleVector quartiles;
  std::vector<size_t> representatives;
  for (const RegionEvidence& region : regions) {
    means.append_range(region.class_means);
    quartiles.append_range(region.class_quartiles);
    representatives.push_back(region.duplicate_of.value_or(representatives.size()));
  }
  DataTree tree{
      .attributes = {{"test_item_count", checked_cast<std::int64_t>(test_item_count)},
                     {"compared_fold_count", checked_cast<std::int64_t>(compared_fold_count)}},
      .arrays = {{"classes", {classes}},
                 {"class_means", {means, classes.size()}},
                 {"class_quartiles", {quartiles, 3 * classes.size()}},
                 {"representative", make_int64_array(representatives)}}};
  save_chance_test(chance_test, tree);
  if (sparse_member_test.item_count > 0)
    save_chance_test(sparse_member_test, tree.groups["sparse_member"]);
  for (const auto& [name, field] : scalar_evidence_fields) {
    DoubleVector values(regions.size());
    for (size_t r = 0; r < values.size(); ++r) values[r] = regions[r].*field;
    if (!std::ranges::all_of(values, [](double value) { return std::isnan(value); }))
      tree.arrays[name] = {values};
  }
  return tree;
}

}  // namespace ballast
