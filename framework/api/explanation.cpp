#include <ballast/api/explanation.hpp>
#include <ballast/core/error.hpp>
#include <ballast/estimators/model_explainer.hpp>
#include <ballast/estimators/region_export.hpp>

#include <algorithm>

namespace ballast {

bool has_regions(const FittedModel& model) { return has_regions(model.get_model()); }

std::vector<ExplainedRegion> list_regions(const FittedModel& model) {
  return ModelExplainer(model.get_model()).list_regions();
}

std::vector<Gate> list_gates(const FittedModel& model) {
  const GateFormatter formatter = GateFormatter::from_model(model.get_model());
  std::vector<Gate> gates;
  for (const ExplainedRegion& region : list_regions(model))
    gates.push_back(formatter.format_gate(region.exact_region, gates.size() + 1));
  return gates;
}

Matrix compute_region_table(const Context& context, const FittedModel& model,
                            const Sample& sample) {
  std::unique_ptr<RegionExporter> exporter;
  Matrix table{sample.entries.size()};
  context.communicator.run_and_sync_errors([&] {
    table.column_count = get_region_predictor(model.get_model()).get_regions().size();
    exporter = std::make_unique<RegionExporter>(
        RegionExporter::from_model(model.get_model(), make_iota(table.column_count)));
    table.values.resize(table.row_count * table.column_count);
  });
  model.for_each_input(context, sample, [&](size_t index, Item& item) {
    std::ranges::copy(exporter->compute_masses(item, ""),
                      table.values.data() + index * table.column_count);
  });
  return table;
}

std::vector<RegionPoints> find_region_points(const Context& context, const FittedModel& model,
                                             const Sample& sample, size_t region_index) {
  std::unique_ptr<RegionExporter> exporter;
  context.communicator.run_and_sync_errors([&] {
    exporter = std::make_unique<RegionExporter>(
        RegionExporter::from_model(model.get_model(), {&region_index, 1}));
  });
  std::vector<RegionPoints> points(sample.entries.size());
  model.for_each_input(context, sample, [&](size_t index, Item& item) {
    points[index] = exporter->find_points(item, "", 0);
  });
  return points;
}

std::vector<ItemAttribution> compute_attributions(const Context& context, const FittedModel& model,
                                                  const Sample& sample,
                                                  std::optional<size_t> class_index) {
  std::unique_ptr<ModelExplainer> explainer;
  context.communicator.run_and_sync_errors([&] {
    explainer = std::make_unique<ModelExplainer>(model.get_model());
    const size_t score_count = std::max<size_t>(model.classes().size(), 1);
    if (class_index && *class_index >= score_count)
      throw InputError("class_index is {}, expected a value below {}", *class_index, score_count);
  });
  std::vector<ItemAttribution> attributions(sample.entries.size());
  model.for_each_input(context, sample, [&](size_t index, Item& item) {
    attributions[index] = explainer->compute_attribution(item, "", class_index);
  });
  return attributions;
}

}  // namespace ballast
