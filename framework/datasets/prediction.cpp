#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/anndata_obs.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/datasets/file_list.hpp>
#include <ballast/formats/columns.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/measure/edge_attributes.hpp>

namespace ballast {
namespace {

namespace fs = std::filesystem;

bool is_point_table(const fs::path& path, const ConfigNode& config) {
  if (!fs::is_regular_file(path) || has_item_format({path})) return false;
  const ConfigNode* const encoding = config.find("encoding");
  const Source source =
      encoding != nullptr ? make_text_source(path, *encoding) : resolve_source(path);
  const StringVector columns = infer_csv_layout(source, {.expected_names = {"id", "file"}}).columns;
  return find_column(columns, "id") && !find_column(columns, "file");
}

// Returns a config of dataset type `type` with the column and parsing options of `training_config`.
ConfigNode convert_config_type(const ConfigNode& training_config, const char* type) {
  ConfigNode config{.location = training_config.location};
  config.set("type", ConfigNode::from_scalar(type, config.location));
  for (const char* key : {"path", "mass", "kind", "unit", "weight", "columns", "ignore", "decimal",
                          "encoding", "infinite_death", "covariates"}) {
    if (const ConfigNode* option = training_config.find(key)) config.set(key, *option);
  }
  return get_dataset_types().resolve(config);
}

// Returns an `anndata` config with the column options of `training_config`, which has another type.
ConfigNode convert_to_anndata_config(const ConfigNode& training_config) {
  ConfigNode config = make_dataset_config({{"type", "anndata"}, {"path", "unset"}});
  for (const std::string& key : config.get_keys()) {
    const ConfigNode* const option = training_config.find(key);
    if (key != "type" && option != nullptr && !option->is_null()) config.set(key, *option);
  }
  return config;
}

ConfigNode replace_path(ConfigNode config, const fs::path& path) {
  config.set("path", ConfigNode::from_scalar(path.string(), {path.string()}));
  return config;
}

bool is_column_position(const std::string& name, const StringVector& columns) {
  return is_number(name) && !std::ranges::contains(columns, name);
}

// Returns whether `layout` has every column that the table config `config` requires, and
// `coordinate_count` coordinates.
bool matches_layout(const ConfigNode& config, const CsvLayout& layout, size_t coordinate_count) {
  const auto label_column = config["label"].is_null()
                                ? std::nullopt
                                : find_column(layout.columns, config["label"].as_string());
  const StringVector selected_columns = config["columns"].as_strings();
  StringVector required_columns = selected_columns;
  StringVector optional_columns = config["ignore"].as_strings();
  for (const std::string& name : config["where"].get_keys()) optional_columns.push_back(name);
  for (const char* key : {"id", "weight"}) {
    if (!config[key].is_null()) required_columns.push_back(config[key].as_string());
  }
  for (const char* key : {"label", "group", "split", "batch"}) {
    if (!config[key].is_null()) optional_columns.push_back(config[key].as_string());
  }
  required_columns.append_range(config["covariates"].as_strings());
  std::vector<bool> is_coordinate = layout.is_numeric;
  for (const std::string& name : required_columns) {
    const auto column = find_column(layout.columns, name);
    if (!column || column == label_column) return false;
    is_coordinate[*column] = false;
  }
  for (const std::string& name : optional_columns) {
    if (const auto column = find_column(layout.columns, name)) is_coordinate[*column] = false;
  }
  return !selected_columns.empty() ||
         std::cmp_equal(std::ranges::count(is_coordinate, true), coordinate_count);
}

// Applies `rename` to the column names in the options `keys` and in `where`. An empty result
// removes the column.
ConfigNode rename_columns(ConfigNode config, const StringVector& keys,
                          const std::function<std::string(const std::string&)>& rename) {
  for (const std::string& key : keys) {
    ConfigNode& option = *config.find(key);
    if (option.is_scalar()) option.scalar = rename(option.scalar);
    if (option.is_scalar() && option.scalar.empty()) option.type = ConfigNode::Type::null;
    for (ConfigNode& entry : option.children) entry.scalar = rename(entry.scalar);
    std::erase_if(option.children, [](const ConfigNode& entry) { return entry.scalar.empty(); });
  }
  std::vector<ConfigNode>& conditions = config.find("where")->children;
  for (ConfigNode& condition : conditions) condition.key = rename(condition.key);
  std::erase_if(conditions, [](const ConfigNode& condition) { return condition.key.empty(); });
  return config;
}

const StringVector table_column_keys{"id",     "label",   "group",  "split",
                                     "weight", "columns", "ignore", "batch"};
const StringVector list_column_keys{"id", "label", "group", "split", "channel", "batch"};

// Replaces each column position by that column's name in the training data, so that columns may be
// reordered.
ConfigNode replace_positions_with_names(const ConfigNode& config, const StringVector& keys,
                                        const DataContext& context) {
  const StringVector columns = InputSchema::from_context(context).columns;
  return rename_columns(config, keys, [&](const std::string& name) {
    const auto column =
        is_column_position(name, columns) ? find_column(columns, name) : std::nullopt;
    const bool is_named =
        column && !columns[*column].empty() && std::ranges::count(columns, columns[*column]) == 1;
    return is_named ? columns[*column] : name;
  });
}

// Returns `config` with its positions adjusted for a table that lacks the label column.
ConfigNode remove_label_column(const ConfigNode& config, const StringVector& columns) {
  const StringVector columns_with_label(columns.size() + 1);
  const auto label_column = find_column(columns_with_label, config["label"].as_string());
  return rename_columns(config, table_column_keys, [&](const std::string& name) -> std::string {
    if (!label_column || !is_column_position(name, columns)) return name;
    const auto column = find_column(columns_with_label, name);
    if (!column) return name;
    return *column == *label_column
               ? ""
               : std::to_string(*column < *label_column ? *column + 1 : *column);
  });
}

size_t count_coordinates(const DataContext& context) {
  const Channel& training_channel = context.training_channels->at(0);
  const bool has_dimension =
      training_channel.kind == Kind::diagram && training_channel.name != default_diagram_name;
  return training_channel.axes.size() + (has_dimension ? 1 : 0);
}

CsvLayout detect_table_layout(const ConfigNode& config, const Source& source) {
  CsvOptions csv = parse_csv_options(config);
  csv.expected_names = {config["id"].as_string()};
  return infer_csv_layout(source, csv);
}

// Adapts `training_config` to a table whose columns may have moved. If the label is selected by
// position, only the coordinate count shows whether the table has it.
ConfigNode adapt_config_to_table(const ConfigNode& training_config, const DataContext& context) {
  const auto stored_path = find_plain_or_compressed(training_config["path"].as_string());
  if (!stored_path) return training_config;
  const Source source = make_text_source(*stored_path, training_config["encoding"]);
  const CsvLayout layout = detect_table_layout(training_config, source);
  ConfigNode config = has_header(layout.columns) ? replace_positions_with_names(
                                                       training_config, table_column_keys, context)
                                                 : training_config;
  const std::string label = config["label"].scalar;
  const std::string id = config["id"].as_string();
  if (layout.columns.empty() || !is_column_position(label, layout.columns) || label == id)
    return config;

  const size_t coordinate_count = count_coordinates(context);
  if (matches_layout(config, layout, coordinate_count)) return config;
  ConfigNode unlabelled_config = remove_label_column(config, layout.columns);
  if (matches_layout(unlabelled_config, layout, coordinate_count)) return unlabelled_config;
  // With a header, the reader reports the mismatched columns by name.
  if (has_header(layout.columns)) return config;
  throw InputError(
      "{}: has {} columns and no header, which does not match the model's {} coordinates, `id: {}` "
      "and `label: {}`; provide the columns of the training table, with or without the label",
      source.to_string(), layout.columns.size(), coordinate_count, id, label);
}

// Returns whether `file` contains only the points of one item, without metadata columns.
bool is_coordinates_only_file(const ConfigNode& table_config, const fs::path& file,
                              const DataContext& context) {
  const Source source = make_text_source(file, table_config["encoding"]);
  if (has_item_format(source)) return true;
  const CsvLayout layout = detect_table_layout(table_config, source);
  return layout.columns.empty() ||
         (!has_header(layout.columns) && layout.columns.size() <= count_coordinates(context));
}

// Converts `table_config` to a `files` config for coordinates-only files. Column positions of the
// table do not apply to them. `where` cannot filter their points, so they must have no extra column
// that it could refer to.
ConfigNode make_coordinates_only_config(const ConfigNode& table_config,
                                        const DataContext& context) {
  ConfigNode config = replace_positions_with_names(table_config, table_column_keys, context);
  if (is_number(config["weight"].scalar)) {
    throw InputError(
        "{}: the model reads its weights from column {} of a table; provide a table with that "
        "column",
        config["path"].as_string(), config["weight"].as_string());
  }
  const bool filters_points = std::ranges::any_of(
      config["where"].get_keys(),
      [&](const std::string& name) { return to_lower(name) != to_lower(config["label"].scalar); });
  for (const char* key : {"columns", "ignore"}) {
    if (filters_points || std::ranges::any_of(config[key].as_strings(),
                                              [](const auto& name) { return is_number(name); }))
      config.erase(key);
  }
  return convert_config_type(config, "files");
}

// Returns the config that reads the table or the item files at `path` for a model of AnnData.
ConfigNode convert_from_anndata_config(const ConfigNode& anndata_config, const fs::path& path) {
  if (!fs::is_regular_file(path) || has_item_format({path}) ||
      !find_column(infer_csv_layout(resolve_source(path), {}).columns,
                   anndata_config["id"].as_string())) {
    if (!anndata_config["where"].children.empty()) {
      throw InputError("{}: the model's `where` option requires an .h5ad file or a table of cells",
                       path.string());
    }
    return convert_config_type(anndata_config, "files");
  }
  ConfigNode config = convert_config_type(anndata_config, "table");
  for (const char* key : {"id", "label", "group", "split", "batch", "where"})
    config.set(key, anndata_config[key]);
  return config;
}

// Returns the config that reads `path` as `training_config` read the training data.
ConfigNode make_prediction_config(const ConfigNode& training_config, const DataContext& context,
                                  const fs::path& path) {
  ConfigNode config = replace_path(training_config, path);
  const std::string& type = config["type"].as_string();
  if (is_anndata_path(path)) return type == "anndata" ? config : convert_to_anndata_config(config);
  if (type == "anndata" && !fs::exists(path)) return config;
  if (type == "anndata") return convert_from_anndata_config(config, path);
  if (training_config.find("path") == nullptr)
    return convert_config_type(config, is_point_table(path, config) ? "table" : "files");
  if (type == "table")
    return has_item_format({path}) ? make_coordinates_only_config(config, context)
                                   : adapt_config_to_table(config, context);
  if (type != "files") return config;
  // An `id` column that the training files lacked marks a table of several items.
  const bool is_multi_item_table =
      fs::is_regular_file(path) && !is_file_list(path, config) &&
      !find_column(InputSchema::from_context(context).point_columns, "id") &&
      is_measure(context.training_channels->at(0).kind) &&
      config["header"].as_string() != "false" && is_point_table(path, config);
  return is_multi_item_table ? convert_config_type(config, "table")
                             : replace_positions_with_names(config, list_column_keys, context);
}

// The rearrangement of one channel's axes into those of the model.
struct AxisOrder {
  std::vector<size_t> indices;  // of each axis of the model, excluding a graph's edge attributes
  StringVector edge_axes;
  StringVector training_edge_axes;
};

AxisOrder compute_axis_order(const Channels& channels, const Channel& training_channel) {
  const auto channel = std::ranges::find(channels, training_channel.name, &Channel::name);
  if (channel == channels.end()) {
    throw InputError("the model needs the channel {}, but the data has {}", training_channel.name,
                     join(get_channel_names(channels)));
  }
  check_same_kind(*channel, training_channel, "the model");
  if (channel->kind != Kind::graph)
    return {match_axes(channel->axes, training_channel.axes, "the model")};
  return {match_axes(list_vertex_axes(channel->axes), list_vertex_axes(training_channel.axes),
                     "the model"),
          list_edge_axes(channel->axes), list_edge_axes(training_channel.axes)};
}

void reorder_axes(Measure& measure, const std::vector<size_t>& order) {
  measure = ColumnSelection{order}.apply(std::move(measure));
}

// Builds the dataset for `config`, with the model's channels and axis order.
Dataset make_conforming_dataset(const ConfigNode& config, const DataContext& context) {
  const Channels& training_channels = *context.training_channels;
  Dataset dataset = make_dataset(config, context);
  std::map<std::string, AxisOrder> axis_orders;
  for (const Channel& channel : training_channels) {
    axis_orders[channel.name] =
        run_with_error_context([&] { return config["path"].as_string(); },
                               [&] { return compute_axis_order(dataset.channels, channel); });
  }
  dataset.channels = training_channels;
  transform_items(dataset, [axis_orders](size_t, Item& item) {
    std::erase_if(item.channels,
                  [&](const auto& entry) { return !axis_orders.contains(entry.first); });
    for (auto& [name, value] : item.channels) {
      const AxisOrder& order = axis_orders.at(name);
      if (auto* measure = std::get_if<Measure>(&value)) reorder_axes(*measure, order.indices);
      if (auto* graph = std::get_if<Graph>(&value)) {
        reorder_axes(graph->attributes, order.indices);
        conform_edge_attributes(*graph, order.edge_axes, order.training_edge_axes);
      }
    }
  });
  return dataset;
}

// Reads a directory for a model that was trained on a table. Each file is read independently.
Dataset load_table_directory(const ConfigNode& table_config, const DataContext& context) {
  const FileList list = list_files(convert_config_type(table_config, "files"), context);
  std::vector<bool> is_coordinates_only;
  for (const auto& files : list.files)
    is_coordinates_only.push_back(
        is_coordinates_only_file(table_config, files.front().path, context));
  if (!std::ranges::contains(is_coordinates_only, false))
    return make_conforming_dataset(make_coordinates_only_config(table_config, context), context);

  std::vector<Dataset> parts;
  std::map<std::string, fs::path> file_by_id;
  for (size_t file_index = 0; file_index < list.files.size(); ++file_index) {
    const fs::path& file = list.files[file_index].front().path;
    const ConfigNode config = replace_path(table_config, file);
    Dataset& part = parts.emplace_back(make_conforming_dataset(
        is_coordinates_only[file_index] ? make_coordinates_only_config(config, context)
                                        : adapt_config_to_table(config, context),
        context));
    if (is_coordinates_only[file_index] || part.items.front().id == resolve_source(file).get_name())
      part.items.front().id = list.items[file_index].id;
    for (const ItemMetadata& item : part.items) {
      const auto [existing, is_new] = file_by_id.emplace(item.id, file);
      if (is_new) continue;
      throw InputError(
          "{}: item '{}' also has rows in {}; merge them into one table, or use different ids",
          file.string(), item.id, existing->second.string());
    }
  }
  return concatenate_datasets(std::move(parts));
}

}  // namespace

Dataset make_prediction_dataset(const ConfigNode& training_config, const DataTree& training_schema,
                                const Channels& training_channels, const fs::path& path) {
  const DataContext context{
      .training_channels = &training_channels,
      .training_schema = training_schema,
      .uses_format_1_rules = training_schema.attributes.contains(format_1_attribute)};
  if (training_config["type"].as_string() == "table" && fs::is_directory(path))
    return load_table_directory(replace_path(training_config, path), context);
  return make_conforming_dataset(make_prediction_config(training_config, context, path), context);
}

}  // namespace ballast
