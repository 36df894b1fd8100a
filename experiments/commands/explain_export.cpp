#include <ballast/api/model_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/region_export.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/raw_items.hpp>

#include "commands/explain_regions.hpp"
#include "commands/model_arguments.hpp"

#include <fmt/core.h>

namespace ballast {
namespace {

// Returns the entries of `ranking` that --region or --top selects.
std::vector<size_t> select_exported_regions(std::vector<size_t> ranking,
                                            const Arguments& arguments) {
  if (arguments.has("--region")) {
    const size_t rank = arguments.get_integer("--region");
    if (rank == 0 || rank > ranking.size())
      throw InputError("--region {}: out of range; there are {} regions, counted from 1", rank,
                       ranking.size());
    return {ranking[rank - 1]};
  }
  const size_t max_count = arguments.get_integer("--top");
  if (max_count > 0 && max_count < ranking.size()) ranking.resize(max_count);
  return ranking;
}

// The regions of MODEL, with the description of their input in `model`.
struct ExportedRegions {
  Model model;
  std::unique_ptr<StoredRegionTest> test;
  std::unique_ptr<RegionExporter> exporter;
  size_t region_count = 0;

  void load(const Arguments& arguments) {
    test = open_region_test_argument(arguments);
    if (!test) {
      model = read_model(find_model_file(arguments.get_string("MODEL")),
                         arguments.get_integer("--case"), arguments.get_integer("--task"));
      const auto ranks = select_exported_regions(list_distinct_region_ranks(model), arguments);
      exporter = std::make_unique<RegionExporter>(RegionExporter::from_model(model, ranks));
      region_count = ranks.size();
      return;
    }
    if (!test->pipeline || !test->task.groups.contains("reading"))
      throw InputError("these results do not store their input channels; run the config again");
    model.config.set("dataset", get_dataset_types().resolve(test->config["dataset"]));
    model.input_channels = deserialise_channels(test->task.get_group("input"));
    model.input_schema = test->task.get_group("reading");
    std::vector<Region> regions;
    for (const size_t index : select_exported_regions(test->ranking, arguments))
      regions.push_back(test->regions[index]);
    region_count = regions.size();
    exporter =
        std::make_unique<RegionExporter>(*test->pipeline, test->task.get_group("fitted"),
                                         model.input_channels, test->space, std::move(regions));
  }
};

std::string format_region_mass_rows(const ExportedRegions& regions, const ItemMetadata& metadata,
                                    Item& item, bool has_header) {
  StringVector header{"id", "label"};
  for (size_t rank = 1; has_header && rank <= regions.region_count; ++rank)
    header.push_back(fmt::format("region_{}", rank));
  StringVector fields{metadata.id, metadata.label};
  for (const double mass : regions.exporter->compute_masses(item, metadata.id))
    fields.push_back(fmt::format("{}", static_cast<float>(mass)));
  return (has_header ? format_csv_line(header) : "") + format_csv_line(fields);
}

std::string format_region_point_rows(const ExportedRegions& regions, const ItemMetadata& metadata,
                                     Item& item, bool has_header) {
  const RegionPoints found = regions.exporter->find_points(item, metadata.id, 0);
  StringVector fields{"id", "point", "weight"};
  fields.append_range(found.axes);
  std::string csv = has_header ? format_csv_line(fields) : "";
  for (size_t i = 0; i < found.indices.size(); ++i) {
    fields = {metadata.id, std::to_string(found.indices[i] + 1),
              format_csv_number(found.points.weights[i])};
    for (const double coordinate : found.points.get_point(i))
      fields.push_back(format_csv_number(coordinate));
    csv += format_csv_line(fields);
  }
  return csv;
}

}  // namespace

void print_region_export(const Arguments& arguments, const Communicator& communicator) {
  ExportedRegions regions;
  communicator.run_and_sync_errors([&] { regions.load(arguments); });
  const auto dataset = open_path_argument(regions.model, arguments, communicator);
  const auto format_rows =
      arguments.has("--region") ? format_region_point_rows : format_region_mass_rows;
  const std::string csv = format_items(*dataset, communicator, [&](size_t index, Item& item) {
    return format_rows(regions, dataset->data.items[index], item, index == 0);
  });
  if (communicator.is_root()) fmt::print("{}", csv);
}

}  // namespace ballast
