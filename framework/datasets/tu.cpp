#include <ballast/datasets/dataset_types.hpp>
#include <ballast/formats/tu.hpp>

namespace ballast {
namespace {

Dataset make_tu_dataset(const ConfigNode& options, const DataContext& context) {
  TuOptions tu_options{.is_regression = context.is_regression, .part_scans = context.part_scans};
  if (!options["target"].is_null()) tu_options.target_column = options["target"].as_size();
  const auto graph_set = std::make_shared<const TuReader>(
      locate_data(options, context, format_fetch_hint(options, "graphs")), tu_options);
  Dataset dataset{.channels = {{"graph", Kind::graph, graph_set->get_axes()}},
                  .files = graph_set->list_files(),
                  .notes = graph_set->get_notes()};
  for (size_t graph_index = 0; graph_index < graph_set->size(); ++graph_index) {
    dataset.items.push_back(
        {.id = std::to_string(graph_index + 1),
         .label = graph_set->get_labels().empty() ? "" : graph_set->get_labels()[graph_index],
         .cost = static_cast<double>(graph_set->get_vertex_count(graph_index))});
  }
  dataset.make_loader = [graph_set](std::span<const size_t> requested_indices) {
    return make_item_loader("graph", requested_indices, graph_set->read(requested_indices));
  };
  return dataset;
}

}  // namespace

std::string scan_tu_part(const ConfigNode& options, const DataContext& context, ScanPart part) {
  return TuReader::scan_part(locate_data(options, context), part);
}

DatasetType make_tu_type() {
  return {
      {"tu", "Graphs in TU Dortmund's text format, in the channel `graph`.",
       concatenate_options({make_path_options("the directory or archive that contains NAME_A.txt"),
                            {{"target", accepts::optional(accepts::integer(1)), "~",
                              "label column of NAME_graph_attributes.txt, or else of "
                              "NAME_graph_labels.txt; required if there are several"}}})},
      make_tu_dataset};
}

}  // namespace ballast
