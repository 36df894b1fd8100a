#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/formats/encoding.hpp>
#include <ballast/formats/source.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/measure/transforms.hpp>

#include <bit>
#include <cmath>
#include <mutex>
#include <unordered_set>

namespace ballast {
namespace {

namespace fs = std::filesystem;

bool is_normalised(const std::string& mass_mode, Kind kind) {
  return mass_mode == "auto" ? kind == Kind::cloud || kind == Kind::series
                             : mass_mode == "fraction";
}

void check_ids(const std::vector<ItemMetadata>& items, const ConfigNode& options) {
  if (items.empty()) options.throw_error("the data has no items");
  std::unordered_set<std::string_view> ids;
  for (const ItemMetadata& item : items) {
    if (!ids.insert(item.id).second)
      options.throw_error(fmt::format("two items have the id '{}'", item.id));
  }
}

// Table readers report invalid UTF-8 with a line number; this check covers file names and all other
// sources.
void check_utf8_names(const Dataset& dataset, const ConfigNode& options, bool checks_labels) {
  const auto check_utf8 = [&](const std::string& text, const char* role) {
    if (is_utf8(text)) return;
    options.throw_error(fmt::format("the {} {} {}; rename the file or directory", role,
                                    quote_text(text), describe_invalid_text()));
  };
  for (const ItemMetadata& item : dataset.items) {
    check_utf8(item.id, "id");
    if (!checks_labels) continue;
    check_utf8(item.label, "label");
    check_utf8(item.group, "group");
  }
  for (const Channel& channel : dataset.channels) {
    check_utf8(channel.name, "channel");
    for (const std::string& axis : channel.axes) check_utf8(axis, "axis");
  }
}

// Throws an InputError if `options` names per-item columns, but the data is not a table or a list.
void check_metadata_columns(const Dataset& dataset, const ConfigNode& options, bool is_training) {
  const ConfigNode* const covariates = options.find("covariates");
  if (covariates == nullptr) return;
  if (!covariates->children.empty() && !has_covariates(dataset.items)) {
    throw InputError(
        "{}: has no per-item columns, but the {} requires the covariates {}; provide a table or a "
        "CSV file list with those columns",
        options["path"].as_string(), is_training ? "config" : "model",
        join(covariates->as_strings()));
  }
  if (is_training && !options["batch"].is_null() &&
      std::ranges::all_of(dataset.items, &std::string::empty, &ItemMetadata::batch))
    options["batch"].throw_error(
        "no item has a batch; it must be a column of a table or a CSV file list");
}

// Makes the loaders of `dataset` set `Item::covariates`.
void attach_covariates(Dataset& dataset) {
  const auto covariates = std::make_shared<std::vector<Covariates>>();
  for (const ItemMetadata& item : dataset.items) covariates->push_back(item.covariates);
  transform_items(
      dataset, [covariates](size_t index, Item& item) { item.covariates = (*covariates)[index]; });
}

}  // namespace

const ComponentRegistry<DatasetFactory>& get_dataset_types() {
  static const ComponentRegistry<DatasetFactory> table(
      "dataset",
      {
          make_orbits_type(),
          make_sphere_type(),
          make_torus_type(),
          make_poisson_type(),
          make_ginibre_type(),
          make_classes_type(),
          make_cube_type(),
          make_table_type(),
          make_files_type(),
          make_tu_type(),
          make_ts_type(),
          make_hdf5_type(),
          make_anndata_type(),
      },
      {{"mass", accepts::one_of({"auto", "count", "fraction"}), "auto",
        "count keeps the point weights; fraction normalises each measure to total mass 1; auto is "
        "fraction for clouds and series, and count for diagrams"}});
  return table;
}

ConfigNode make_dataset_config(std::initializer_list<std::pair<const char*, std::string>> options) {
  const SourceLocation location{"dataset"};
  ConfigNode config{.location = location};
  for (const auto& [name, value] : options)
    config.set(name, ConfigNode::from_scalar(value, location));
  return get_dataset_types().resolve(config);
}

fs::path DataContext::resolve_path(const ConfigNode& path_option) const {
  const fs::path relative_path = path_option.as_string();
  if (relative_path.empty()) path_option.throw_invalid_value("a path");
  std::vector<fs::path> search_directories{
      path_option.location.line == 0 ? fs::path()
                                     : fs::path(path_option.location.source).parent_path()};
  for (const fs::path& directory : {config_dir, data_dir}) {
    if (!directory.empty()) search_directories.push_back(directory);
  }
  StringVector searched_paths;
  for (const fs::path& directory : search_directories) {
    if (const auto stored_path = find_plain_or_compressed(directory / relative_path))
      return *stored_path;
    const std::string absolute_path = fs::absolute(directory / relative_path).lexically_normal();
    if (!std::ranges::contains(searched_paths, absolute_path))
      searched_paths.push_back(absolute_path);
  }
  const bool lacks_data_directory = data_dir.empty() && relative_path.is_relative();
  throw MissingDataError(
      "{}: '{}' is not found; searched {}{}", path_option.location.to_string(),
      relative_path.string(), join(searched_paths),
      lacks_data_directory ? " (set the data directory with --data-dir or BALLAST_DATA)" : "");
}

void check_measure(const Measure& measure, const Channel& channel) {
  // Branchless pre-check, which vectorises: the all-ones exponent of a non-finite value carries
  // into the sign bit.
  std::uint64_t carries = 0;
  for (const double value : measure.coordinates)
    carries |= (std::bit_cast<std::uint64_t>(value) & 0x7ffULL << 52) + (1ULL << 52);
  for (size_t i = 0; carries >> 63 != 0 && i < measure.coordinates.size(); ++i) {
    const double value = measure.coordinates[i];
    if (std::isfinite(value) || (is_diagram(channel.kind) && std::isinf(value))) continue;
    throw InputError("point {} has {} = {}; coordinates must be finite", i / measure.dimension + 1,
                     channel.axes.at(i % measure.dimension), value);
  }
  for (size_t i = 0; i < measure.size(); ++i) {
    if (measure.weights[i] >= 0 && measure.weights[i] < infinity) continue;
    throw InputError("point {} has weight {}; weights must be finite and non-negative", i + 1,
                     measure.weights[i]);
  }
  if (std::isinf(measure.compute_mass())) throw InputError("the sum of its weights is not finite");
}

void prepare_measure(Measure& measure, const Channel& channel, const std::string& mass_mode,
                     bool uses_format_1_rules) {
  check_measure(measure, channel);
  if (!uses_format_1_rules) drop_zero_weight_points(measure);
  if (is_normalised(mass_mode, channel.kind)) normalise_mass(measure);
}

void check_same_kind(const Channel& actual, const Channel& expected,
                     std::string_view expected_source) {
  if (actual.kind == expected.kind && actual.unit == expected.unit) return;
  if (find_fcs_scaling(actual.unit) && find_fcs_scaling(expected.unit)) {
    throw InputError(
        "its values are {}, but those of {} are {}: only some files have a spillover matrix or a "
        "transformation. Export them with the same settings, or set `scaling: linear` to disable "
        "compensation",
        actual.unit, expected_source, expected.unit);
  }
  const auto format_kind = [](const Channel& channel) {
    return fmt::format("{} ({})", to_string(channel.kind),
                       channel.unit.empty() ? "no unit" : channel.unit);
  };
  throw InputError("is of kind {}, but {} has {}", format_kind(actual), expected_source,
                   format_kind(expected));
}

std::string make_channel_name(const std::string& prefix, const Channel& channel) {
  if (prefix.empty()) return channel.name;
  return channel.name == get_default_channel_name(channel.kind) ? prefix
                                                                : prefix + "_" + channel.name;
}

ItemLoader make_item_loader(std::span<const size_t> requested_indices, std::vector<Item> items) {
  return [indices = std::vector(requested_indices.begin(), requested_indices.end()),
          cached_items = std::make_shared<std::vector<Item>>(std::move(items))](size_t index) {
    const auto position = std::ranges::lower_bound(indices, index);
    const bool is_requested = position != indices.end() && *position == index;
    Item item =
        is_requested ? std::exchange((*cached_items)[position - indices.begin()], {}) : Item{};
    if (item.channels.empty())
      throw std::logic_error(
          "the item was not requested in Dataset::make_loader, or was already loaded");
    return item;
  };
}

void transform_items(Dataset& dataset, std::function<void(size_t, Item&)> transform) {
  dataset.make_loader =
      [make_source_loader = std::move(dataset.make_loader),
       transform = std::move(transform)](std::span<const size_t> requested_indices) -> ItemLoader {
    return [load_item = make_source_loader(requested_indices), transform](size_t index) {
      Item item = load_item(index);
      transform(index, item);
      return item;
    };
  };
}

Dataset concatenate_datasets(std::vector<Dataset> parts) {
  Dataset combined{.channels = parts.front().channels};
  std::vector<size_t> part_offsets;
  for (const Dataset& part : parts) {
    part_offsets.push_back(combined.items.size());
    combined.items.append_range(part.items);
  }
  combined.make_loader =
      [part_offsets, shared_parts = std::make_shared<const std::vector<Dataset>>(std::move(parts))](
          std::span<const size_t> requested_indices) -> ItemLoader {
    struct PartState {
      std::vector<size_t> requested_indices;
      std::mutex mutex;
      ItemLoader load_item;
    };
    const auto locate_item =
        [part_offsets = std::make_shared<std::vector<size_t>>(part_offsets)](size_t index) {
          const size_t part_index =
              std::ranges::upper_bound(*part_offsets, index) - part_offsets->begin() - 1;
          return std::pair(part_index, index - (*part_offsets)[part_index]);
        };
    const auto part_states = std::make_shared<std::vector<PartState>>(shared_parts->size());
    for (const size_t index : requested_indices) {
      const auto [part_index, local_index] = locate_item(index);
      (*part_states)[part_index].requested_indices.push_back(local_index);
    }
    return [=](size_t index) {
      const auto [part_index, local_index] = locate_item(index);
      PartState& state = (*part_states)[part_index];
      const std::scoped_lock lock(state.mutex);
      if (!state.load_item)
        state.load_item = (*shared_parts)[part_index].make_loader(state.requested_indices);
      return state.load_item(local_index);
    };
  };
  return combined;
}

std::string scan_dataset_part(const ConfigNode& options, const DataContext& context,
                              size_t part_index, size_t part_count) {
  const std::string& type = options["type"].as_string();
  if (type != "table" && type != "tu") return {};
  try {
    return (type == "tu" ? scan_tu_part : scan_table_part)(options, context,
                                                           {part_index, part_count});
  } catch (const InputError&) {
    return {};
  }
}

Dataset make_dataset(const ConfigNode& options, const DataContext& context) {
  Dataset dataset = get_dataset_types().make(options, context);
  check_ids(dataset.items, options);
  check_utf8_names(dataset, options, context.training_channels == nullptr);
  check_metadata_columns(dataset, options, context.training_channels == nullptr);
  if (has_covariates(dataset.items)) attach_covariates(dataset);
  if (context.training_channels != nullptr) dataset.warnings.clear();
  for (std::string& warning : dataset.warnings) {
    warning = replace_invalid_utf8(warning);
    dataset.notes.push_back("warning: " + warning);
  }
  for (std::string& note : dataset.notes) note = replace_invalid_utf8(note);
  const auto ids = std::make_shared<StringVector>();
  for (const ItemMetadata& item : dataset.items) ids->push_back(item.id);
  const std::string mass_mode = context.normalises_masses ? options["mass"].as_string() : "count";
  transform_items(
      dataset, [ids, channels = dataset.channels, mass_mode,
                uses_format_1_rules = context.uses_format_1_rules](size_t index, Item& item) {
        for (const Channel& channel : channels) {
          if (!is_measure(channel.kind)) continue;
          Measure& measure = item.get(channel.name);
          run_with_error_context(
              [&] { return fmt::format("item '{}', channel {}", (*ids)[index], channel.name); },
              [&] { prepare_measure(measure, channel, mass_mode, uses_format_1_rules); });
        }
      });
  return dataset;
}

}  // namespace ballast
