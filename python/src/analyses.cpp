#include <ballast/api/analyses.hpp>

#include "arrays.hpp"
#include "context.hpp"
#include "regions.hpp"
#include "sample.hpp"

namespace ballast::python {
namespace {

nb::dict convert_test_sample(const TestSample& sample) {
  Int64Vector item_indices;
  for (const LabelledItem& item : sample.items)
    item_indices.push_back(checked_cast<std::int64_t>(item.item_index));
  nb::dict result;
  result["item_indices"] = to_numpy(std::move(item_indices));
  result["point_counts"] = sample.point_counts;
  result["group_size"] = sample.group_size;
  return result;
}

nb::dict run_permutation_test(const PythonContext& context, const SampleHandle& sample,
                              const std::string& pipeline, const std::string& representation,
                              size_t permutations, std::uint64_t seed,
                              const std::string& label_type, const std::string& mass) {
  const TestOptions options{pipeline, representation, permutations, seed, label_type, mass};
  PermutationTestResult test = compute(
      context, [=](const Context& native) { return permutation_test(native, *sample, options); });
  nb::dict result;
  result["statistic"] = test.statistic;
  result["statistic_name"] = test.statistic_name;
  result["design"] = test.design;
  result["p_value"] = test.p_value;
  result["null_distribution"] = to_numpy(std::move(test.null_distribution));
  result["test_sample"] = convert_test_sample(test.test_sample);
  return result;
}

nb::dict run_region_test(const PythonContext& context, const SampleHandle& sample,
                         const std::string& pipeline, std::optional<size_t> boxes,
                         std::optional<size_t> balls, std::optional<size_t> half_spaces,
                         std::optional<size_t> filters, std::optional<double> excess,
                         const std::string& categories, const std::string& category_axes,
                         std::optional<size_t> search, std::optional<double> level,
                         size_t permutations, std::uint64_t seed, const std::string& label_type,
                         const std::string& mass) {
  const RegionTestOptions options{pipeline, boxes,      balls,      level,        permutations,
                                  seed,     label_type, mass,       search,       half_spaces,
                                  filters,  excess,     categories, category_axes};
  RegionTestResult test = compute(
      context, [=](const Context& native) { return region_test(native, *sample, options); });
  nb::dict result;
  result["p_value"] = test.p_value;
  result["design"] = test.design;
  result["differing_region_count"] = test.differing_region_count;
  result["regions"] = to_python(test.regions);
  result["gates"] = to_python(test.gates);
  result["statistics"] = to_numpy(std::move(test.statistics));
  result["p_values"] = to_numpy(std::move(test.p_values));
  result["is_searched"] = to_numpy(std::move(test.is_searched));
  result["tested_item_counts"] = to_numpy(std::move(test.tested_item_counts));
  result["classes"] = test.classes;
  result["class_means"] = to_numpy(std::move(test.class_means));
  result["test_sample"] = convert_test_sample(test.test_sample);
  return result;
}

nb::dict run_distances(const PythonContext& context, const SampleHandle& sample,
                       const std::optional<SampleHandle>& against, const std::string& pipeline,
                       const std::string& distance, const std::string& kernel,
                       const std::string& width, std::uint64_t seed, const std::string& mass) {
  const DistanceOptions options{pipeline, distance, kernel, width, seed, mass};
  DistanceResult matrices = compute(context, [=](const Context& native) {
    return compute_distances(native, *sample, options, against ? &**against : nullptr);
  });
  nb::dict result;
  result["distances"] = to_numpy(std::move(matrices.distances));
  result["gram"] = matrices.gram ? to_numpy(std::move(*matrices.gram)) : nb::object(nb::none());
  result["width"] = matrices.width;
  result["mean_distance"] = matrices.mean_distance;
  return result;
}

nb::dict run_class_means(const PythonContext& context, const SampleHandle& sample,
                         const std::string& pipeline, const std::string& representation,
                         std::optional<double> confidence, std::optional<size_t> resamples,
                         std::uint64_t seed, const std::string& label_type,
                         const std::string& mass) {
  const ClassMeansOptions options{pipeline, representation, confidence, resamples,
                                  seed,     label_type,     mass};
  ClassMeans means = compute(context, [=](const Context& native) {
    return compute_class_means(native, *sample, options);
  });
  nb::dict result;
  result["classes"] = means.classes;
  result["feature_names"] = means.feature_names;
  result["means"] = to_numpy(std::move(means.means));
  result["band_half_widths"] = to_numpy(std::move(means.band_half_widths));
  return result;
}

}  // namespace

void bind_analyses(nb::module_& module) {
  module.def("permutation_test", run_permutation_test, "context"_a, "sample"_a, nb::kw_only(),
             "pipeline"_a = "", "representation"_a = "",
             "permutations"_a = default_permutation_count, "seed"_a = default_seed,
             "label_type"_a = "", "mass"_a = "");
  module.def("region_test", run_region_test, "context"_a, "sample"_a, nb::kw_only(),
             "pipeline"_a = "", "boxes"_a = nb::none(), "balls"_a = nb::none(),
             "half_spaces"_a = nb::none(), "filters"_a = nb::none(), "excess"_a = nb::none(),
             "categories"_a = "", "category_axes"_a = "", "search"_a = nb::none(),
             "level"_a = nb::none(), "permutations"_a = default_permutation_count,
             "seed"_a = default_seed, "label_type"_a = "", "mass"_a = "");
  module.def("compute_distances", run_distances, "context"_a, "sample"_a, nb::kw_only(),
             "against"_a = nb::none(), "pipeline"_a = "", "distance"_a = "", "kernel"_a = "",
             "width"_a = "", "seed"_a = default_seed, "mass"_a = "");
  module.def("compute_class_means", run_class_means, "context"_a, "sample"_a, nb::kw_only(),
             "pipeline"_a = "", "representation"_a = "", "confidence"_a = nb::none(),
             "resamples"_a = nb::none(), "seed"_a = default_seed, "label_type"_a = "",
             "mass"_a = "");
}

}  // namespace ballast::python
