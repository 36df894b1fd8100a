#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/anndata_obs.hpp>
#include <ballast/datasets/file_list.hpp>
#include <ballast/datasets/infer_columns.hpp>
#include <ballast/datasets/infer_dataset.hpp>
#include <ballast/datasets/infer_kind.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/formats/data_file.hpp>
#include <ballast/formats/file_format.hpp>

#include <algorithm>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// Returns the dataset type that `source` implies, or an empty string.
std::string find_dataset_type(const Source& source, FileFormat format) {
  const std::string name = to_lower(source.get_name());
  if (name.ends_with("_graph_indicator.txt")) return "tu";
  if (format == FileFormat::series || name.ends_with("_train.tsv") || name.ends_with(".tsf"))
    return "ts";
  if (name.ends_with(".h5ad")) return "";
  return format == FileFormat::hdf5 ? "hdf5" : "";
}

// Adds `columns` to the `ignore` option, and returns the number of those that it did not contain.
size_t ignore_columns(InferredDataset& inferred,
                      const std::vector<AmbiguousColumnsError::Column>& columns) {
  size_t added_count = 0;
  for (const auto& [label, reason] : columns) {
    ConfigNode* ignore_list = inferred.config.find("ignore");
    if (ignore_list == nullptr)
      ignore_list = &inferred.config.set("ignore", {.type = ConfigNode::Type::list});
    if (std::ranges::contains(ignore_list->children, label, &ConfigNode::scalar)) continue;
    ignore_list->children.push_back(ConfigNode::from_scalar(label));
    inferred.ignore_reasons.push_back(fmt::format("Column {} {}.", label, reason));
    ++added_count;
  }
  return added_count;
}

// Returns the table in `directory` that describes the whole dataset: a file list, or else the only
// file.
std::optional<fs::path> find_main_table(const fs::path& directory, std::vector<Source> sources,
                                        const std::string& encoding) {
  std::erase_if(sources, is_auxiliary_file);
  for (Source& source : sources) {
    source.encoding = encoding;
    const bool is_table = source.get_extension() == ".csv" || source.get_extension() == ".tsv";
    if (is_table && source.file.parent_path() == directory &&
        (has_file_column(source) || (sources.size() == 1 && has_id_and_label_columns(source))))
      return source.file;
  }
  return std::nullopt;
}

std::optional<fs::path> find_only_anndata_file(std::vector<Source> sources) {
  std::erase_if(sources, is_auxiliary_file);
  if (sources.size() != 1 || !is_anndata_path(sources.front().file)) return std::nullopt;
  return sources.front().file;
}

InferredDataset infer_config(const fs::path& path, const std::string& encoding) {
  const bool is_directory = fs::is_directory(path);
  if (is_directory && fs::is_regular_file(path / results_file_name))
    return infer_config(path / results_file_name, encoding);
  InferredDataset inferred{.config = {.location = {path}}};
  ConfigNode& config = inferred.config;
  config.set("type", ConfigNode::from_scalar("files"));
  config.set("path", ConfigNode::from_scalar(path, {path}));
  const ConfigNode encoding_option = ConfigNode::from_scalar(encoding, {"--encoding"});
  if (!encoding.empty()) parse_encoding(encoding_option);
  const bool is_container = is_directory_or_archive(path);
  std::vector<Source> sources(1, Source{path});
  if (is_container) sources = list_sources(path);
  if (const auto file = find_only_anndata_file(sources)) {
    config.set("path", ConfigNode::from_scalar(*file, {path}));
    infer_obs_roles(config, make_obs_source(*file));
    return inferred;
  }
  for (const Source& source : sources) {
    const FormatDescription description =
        is_container ? identify_format(source.get_extension(), "") : identify_format(source);
    const std::string type = find_dataset_type(source, description.format);
    if (type.empty()) continue;
    config.set("type", ConfigNode::from_scalar(type));
    if (type == "hdf5") config.set("path", ConfigNode::from_scalar(source.file, {path}));
    if (type == "ts" && !encoding.empty()) config.set("encoding", encoding_option);
    return inferred;
  }
  if (!encoding.empty()) config.set("encoding", encoding_option);
  if (is_directory) {
    const auto table = find_main_table(path, sources, encoding);
    return table ? infer_config(*table, encoding) : inferred;
  }
  Source source = resolve_source(path);
  source.encoding = encoding;
  if (!has_item_format(source)) ignore_columns(inferred, infer_column_roles(config, source));
  return inferred;
}

// Opens the dataset. Resolves each ambiguity error with the setting that cannot leak labels, and
// retries; rethrows an error whose setting is already in the config.
void open_inferred_dataset(InferredDataset& inferred) {
  const DataContext context{.is_regression = inferred.is_regression, .normalises_masses = false};
  while (true) {
    try {
      inferred.dataset = make_dataset(get_dataset_types().resolve(inferred.config), context);
      return;
    } catch (const UngroupedReplicatesError& error) {
      if (inferred.config.find("group") != nullptr) throw;
      inferred.config.set("group", ConfigNode::from_scalar(error.suggested_column));
    } catch (const AmbiguousColumnsError& error) {
      if (ignore_columns(inferred, error.columns) == 0) throw;
    }
  }
}

bool has_non_integer_label(const Dataset& dataset) {
  return std::ranges::any_of(
      dataset.items, [](const ItemMetadata& item) { return is_non_integer(item.label, '.'); });
}

bool is_mass_cytometry(const InferredDataset& inferred, const std::string& encoding) {
  const Channel& channel = inferred.dataset.channels.front();
  if (std::ranges::any_of(channel.axes, is_isotope_channel)) return true;
  return inferred.config["type"].as_string() == "files" && find_fcs_scaling(channel.unit) &&
         read_data_file(inferred.dataset.files.back(), {.encoding = encoding})
             .panel.is_mass_cytometry;
}

}  // namespace

InferredDataset infer_dataset(const fs::path& path, const InferenceOptions& options) {
  const auto stored_path = find_plain_or_compressed(path);
  if (!stored_path) throw MissingDataError("{}: there is no such file or directory", path.string());
  InferredDataset inferred =
      infer_config(fs::is_directory(*stored_path) ? fs::canonical(*stored_path)
                                                  : fs::absolute(*stored_path).lexically_normal(),
                   options.encoding);
  const std::string type = inferred.config["type"].as_string();
  if (type != "tu" && type != "ts" && type != "anndata") {
    // A Ballast results file may hold several kinds, or one that the `kind` option does not accept.
    const auto kind = infer_kind(inferred.config);
    inferred.config.set("kind",
                        ConfigNode::from_scalar(kind ? std::string(to_string(*kind)) : "auto"));
    if (type == "files" && kind == Kind::image && has_colour_images(inferred.config))
      inferred.config.set("colour", ConfigNode::from_scalar("rgb"));
  }
  InferredDataset unopened = inferred;
  open_inferred_dataset(inferred);
  if (options.detect_regression && options.detect_regression(inferred.dataset.items)) {
    inferred.is_regression = unopened.is_regression = true;
    // Only the search for a group column depends on the task, and only for integer targets.
    if (type != "tu" && type != "ts" && !has_non_integer_label(inferred.dataset)) {
      inferred = std::move(unopened);
      open_inferred_dataset(inferred);
    }
  }
  inferred.is_mass_cytometry = is_mass_cytometry(inferred, options.encoding);
  return inferred;
}

}  // namespace ballast
