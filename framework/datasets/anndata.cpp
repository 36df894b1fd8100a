#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/anndata_obs.hpp>
#include <ballast/datasets/auxiliary_columns.hpp>
#include <ballast/datasets/confounding_columns.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/formats/hdf5/anndata_matrix.hpp>

namespace ballast {
namespace {

// Limits allocation: an item is dense in memory, however sparse the file is.
constexpr double max_anndata_item_values = 1 << 28;

// Consecutive rows of the matrix that belong to one item.
struct CellRun {
  size_t first_row = 0;
  size_t row_count = 0;
};

using CellRuns = std::vector<std::vector<CellRun>>;  // indexed by item

struct AnnDataVariables {
  std::string matrix_path;
  StringVector names;  // empty strings for unnamed columns
};

std::string find_anndata_element(const hdf5::Group& root, const std::string& group,
                                 const ConfigNode& option) {
  const StringVector names =
      root.is_group(group) ? root.open_group(group).list_children() : StringVector{};
  if (std::ranges::contains(names, option.as_string())) return group + "/" + option.as_string();
  option.throw_error(
      fmt::format("{} has no '{}'; {}", root.format_path(group), option.as_string(),
                  names.empty() ? "it is empty" : suggest_name(option.as_string(), names)));
}

AnnDataVariables find_anndata_variables(const hdf5::Group& root, const ConfigNode& options) {
  const ConfigNode& layer = options["layer"];
  if (const ConfigNode& obsm = options["obsm"]; !obsm.is_null()) {
    if (!layer.is_null()) obsm.throw_error("set either `layer` or `obsm`, but not both");
    const std::string path = find_anndata_element(root, "obsm", obsm);
    const hdf5::Shape shape = root.is_group(path) ? hdf5::Shape{} : root.read_shape(path);
    if (shape.size() != 2 || shape[1] > max_column_count) {
      obsm.throw_error(fmt::format("{} is not a dense matrix of at most {} columns",
                                   root.format_path(path), max_column_count));
    }
    return {path, StringVector(shape[1])};
  }
  if (layer.scalar == "raw" && !root.contains("layers/raw") && root.contains("raw/X"))
    return {"raw/X", hdf5::AnnotationFrame(root, "raw/var").read_index()};
  if (layer.is_null() && !root.contains("X"))
    throw InputError("{}: is missing; set `layer` or `obsm`", root.format_path("X"));
  return {layer.is_null() ? "X" : find_anndata_element(root, "layers", layer),
          hdf5::AnnotationFrame(root, "var").read_index()};
}

StringVector list_required_obs_names(const ConfigNode& options) {
  StringVector names = options["where"].get_keys();
  names.append_range(get_sample_column_names());
  for (const ConfigNode& option : options.children) {
    if (option.key == "covariates") names.append_range(option.as_strings());
    for (const char* key : {"id", "label", "group", "split", "batch"}) {
      if (option.key == key && option.is_scalar()) names.push_back(option.scalar);
    }
  }
  return names;
}

// In prediction, returns nullopt for a file of one item.
std::optional<size_t> find_obs_id_column(const StringVector& columns, const ConfigNode& id_option,
                                         const DataContext& context, StringVector& notes) {
  const std::string& name = id_option.as_string();
  if (context.training_channels == nullptr) return require_column(columns, name);
  if (const auto column = find_column(columns, name)) return column;
  for (const std::string& candidate : get_sample_column_names()) {
    const auto column = find_column(columns, candidate);
    if (!column) continue;
    notes.push_back(fmt::format("obs has no column '{}', so '{}' identifies the items.", name,
                                columns[*column]));
    return column;
  }
  notes.push_back(fmt::format("obs has no column '{}', so all cells form one item.", name));
  return std::nullopt;
}

// Sets the items of `dataset`, and returns their rows.
CellRuns read_anndata_items(const ObsTable& table, const ConfigNode& options,
                            const DataContext& context, Dataset& dataset) {
  const StringVector& columns = table.layout.columns;
  const auto id_column = find_obs_id_column(columns, options["id"], context, dataset.notes);
  const RowFilter filter(options, columns, context);
  std::vector<size_t> reserved_columns = filter.get_columns();
  if (id_column) reserved_columns.push_back(*id_column);
  ItemMetadataBuilder builder(options, context, columns, reserved_columns);
  reserved_columns.append_range(builder.get_columns());
  ConfounderScreen confounders(columns.size(), reserved_columns);
  const std::string file_name = table.source.file.filename();
  CsvReader row(table.source, table.layout);
  CellRuns runs;
  for (CellRun run; row.next_row(); run.first_row += run.row_count) {
    if (!filter.matches(row)) {
      run.row_count = 1 + row.skip_matching_rows();
      continue;
    }
    const size_t item_index =
        builder.add_row(row, id_column ? row.get_cell(*id_column) : file_name);
    confounders.add_row(row, item_index);
    run.row_count = 1 + row.skip_matching_rows();
    builder.add_repeated_rows(run.row_count - 1);
    runs.resize(std::max(runs.size(), item_index + 1));
    runs[item_index].push_back(run);
  }
  dataset.items = std::move(builder).finish(row);
  if (dataset.items.empty())
    row.throw_file_error(filter.get_columns().empty() ? "has no rows" : "no row matches `where`");
  dataset.warnings = confounders.list_warnings(dataset.items, row);
  return runs;
}

ColumnSelection select_anndata_columns(const StringVector& names, const ConfigNode& options,
                                       const DataContext& context) {
  ColumnOptions column_options = parse_column_options(options, context);
  // In prediction, variables that the model does not use are ignored.
  if (context.training_channels != nullptr && column_options.coordinates.empty() &&
      has_header(names) && names != context.training_channels->at(0).axes)
    column_options.coordinates = context.training_channels->at(0).axes;
  return select_columns(names, std::vector<bool>(names.size(), true), column_options);
}

// Reads the items of an AnnData file from its matrix.
struct AnnDataItemReader {
  hdf5::AnnDataMatrix matrix;  // the coordinates, then the weight if there is one
  CellRuns runs;
  size_t dimension = 0;
  bool has_weights = false;

  [[nodiscard]] std::vector<Measure> read_measures(std::span<const size_t> indices) const {
    const size_t width = dimension + (has_weights ? 1 : 0);
    std::vector<Measure> measures(indices.size(), Measure{width});
    std::vector<hdf5::AnnDataMatrix::RowRequest> requests;
    for (size_t i = 0; i < indices.size(); ++i) {
      Measure& measure = measures[i];
      for (const CellRun& run : runs[indices[i]])
        measure.weights.insert(measure.weights.end(), run.row_count, 1);
      measure.coordinates.resize(measure.size() * width);
      for (size_t point = 0; const CellRun& run : runs[indices[i]]) {
        for (size_t offset = 0; offset < run.row_count; ++offset)
          requests.push_back({run.first_row + offset, measure.get_point(point++).data()});
      }
    }
    if (!std::ranges::is_sorted(requests, {}, &hdf5::AnnDataMatrix::RowRequest::row))
      std::ranges::sort(requests, {}, &hdf5::AnnDataMatrix::RowRequest::row);
    matrix.read_rows(requests);
    if (!has_weights) return measures;
    const ColumnSelection selection{.coordinates = make_iota(dimension), .weight = dimension};
    for (Measure& measure : measures) measure = selection.apply(std::move(measure));
    return measures;
  }
};

Dataset make_anndata_dataset(const ConfigNode& options, const DataContext& context) {
  const std::filesystem::path file = locate_data(options, context);
  const hdf5::Group root = hdf5::Group::open(file);
  const hdf5::AnnotationFrame obs(root, "obs");
  const AnnDataVariables variables = find_anndata_variables(root, options);
  const ColumnSelection selection = run_with_source_context(Source{file, "var"}, [&] {
    return select_anndata_columns(variables.names, options, context);
  });
  const std::string channel_name = get_default_channel_name(Kind::cloud);
  Dataset dataset{.channels = {{channel_name, Kind::cloud, selection.axes}}, .files = {file}};
  const ObsTable table = make_obs_table(file, obs, list_required_obs_names(options));
  CellRuns runs = run_with_source_context(
      table.source, [&] { return read_anndata_items(table, options, context, dataset); });
  for (const ItemMetadata& item : dataset.items) {
    if (item.cost * static_cast<double>(selection.axes.size()) <= max_anndata_item_values) continue;
    throw InputError(
        "{}: item '{}' has {} cells x {} variables, above the limit of 2^28 values; select "
        "variables with `columns`, or an embedding with `obsm`",
        file.string(), item.id, item.cost, selection.axes.size());
  }
  std::vector<size_t> columns = selection.coordinates;
  if (selection.weight) {
    if (std::ranges::contains(columns, *selection.weight))
      options["weight"].throw_error("this variable is also in `columns`");
    columns.push_back(*selection.weight);
  }
  const auto reader = std::make_shared<const AnnDataItemReader>(
      hdf5::AnnDataMatrix(root, variables.matrix_path,
                          {obs.get_row_count(), variables.names.size()}, std::move(columns)),
      std::move(runs), selection.axes.size(), selection.weight.has_value());
  dataset.make_loader = [reader, channel_name](std::span<const size_t> requested_indices) {
    return make_item_loader(channel_name, requested_indices,
                            reader->read_measures(requested_indices));
  };
  if (needs_auxiliary_column_check(options, context) && has_header(variables.names))
    check_no_auxiliary_columns(dataset, {{channel_name, selection.axes}}, file.string());
  return dataset;
}

}  // namespace

DatasetType make_anndata_type() {
  const Options layout_options{
      {"layer", accepts::optional(accepts::string()), "~",
       "the layer to read instead of X; raw selects `raw.X` if no layer has that name"},
      {"obsm", accepts::optional(accepts::string()), "~",
       "the embedding to read instead of X, such as X_pca"},
      {"id", accepts::string(), "id", "column of `obs` with the item (sample) id of each cell"}};
  return {{"anndata",
           "An AnnData file: a dense or sparse matrix of cells x variables, whose `obs` assigns "
           "the cells to items.",
           concatenate_options({make_path_options("path of the .h5ad file"), layout_options,
                                make_metadata_options(), make_column_options()})},
          make_anndata_dataset};
}

}  // namespace ballast
