#include <ballast/core/error.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/auxiliary_columns.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

#include <mutex>
#include <set>

namespace ballast {
namespace {

using hdf5::Group;

// Limits allocation: a small file can declare a compressed array of any shape.
constexpr double max_values_per_item = 1 << 28;

bool is_ragged(const Group& base, const std::string& path) {
  return base.contains(path + "/offsets");
}

StringVector to_strings(const Array& array) {
  return std::visit(
      [](const auto& values) {
        StringVector strings;
        for (const auto& value : values) strings.push_back(fmt::format("{}", value));
        return strings;
      },
      array.values);
}

// Returns null if the attribute `name` is missing or has another type, as an unrelated attribute
// may.
template <class Value>
const Value* find_attribute(const std::map<std::string, Attribute>& attributes, const char* name) {
  const auto entry = attributes.find(name);
  return entry == attributes.end() ? nullptr : std::get_if<Value>(&entry->second);
}

// The deduplicated list of files that back the arrays in use.
class SourceFiles {
 public:
  explicit SourceFiles(const std::filesystem::path& file) { add_file(file); }

  // Throws if a source file is missing, so call it before the first read of `path`.
  void add(const Group& base, const std::string& path) {
    for (const std::filesystem::path& file : base.list_source_files(path)) add_file(file);
    if (!base.is_group(path)) return;
    for (const char* name : {"/points", "/offsets", "/weights", "/axes"}) {
      if (!base.contains(path + name)) continue;
      for (const std::filesystem::path& file : base.list_source_files(path + name)) add_file(file);
    }
  }

  std::vector<std::filesystem::path> paths;

 private:
  void add_file(const std::filesystem::path& file) {
    if (canonical_paths_.insert(std::filesystem::weakly_canonical(file)).second)
      paths.push_back(file);
  }

  std::set<std::filesystem::path> canonical_paths_;
};

// The half-open range of item indices [begin, end).
struct ItemRange {
  size_t begin;
  size_t end;
};

// Splits the sorted `item_indices` into contiguous ranges that are small enough for one read.
std::vector<ItemRange> split_into_ranges(std::span<const size_t> item_indices,
                                         const std::function<size_t(size_t)>& count_values) {
  constexpr size_t max_values_per_range = size_t{1} << 16;
  constexpr size_t overhead_per_item = 64;
  std::vector<ItemRange> ranges;
  size_t value_count = 0;
  for (const size_t item_index : item_indices) {
    if (ranges.empty() || ranges.back().end != item_index || value_count > max_values_per_range) {
      ranges.push_back({item_index, item_index});
      value_count = 0;
    }
    ++ranges.back().end;
    value_count += overhead_per_item + count_values(item_index);
  }
  return ranges;
}

struct ArraySchema {
  Channels channels;
  StringVector column_labels;  // of the first item
};

// Reads items from a ragged group, or from an array whose first axis is the item index.
class ItemArrayReader {
 public:
  ItemArrayReader(const Group& base, std::string path, FileOptions options)
      : base_(base), path_(std::move(path)), options_(std::move(options)) {
    homology_dimension_ = parse_homology_dimension(path_.substr(path_.rfind('/') + 1));
    if (is_ragged(base, path_)) {
      open_ragged(base.open_group(path_));
    } else {
      open_array();
    }
    for (const size_t size : sizes_) {
      if (static_cast<double>(size) * static_cast<double>(axes_.size()) > max_values_per_item)
        throw_size_limit_error();
    }
  }

  [[nodiscard]] const std::vector<size_t>& get_sizes() const { return sizes_; }
  [[nodiscard]] std::string format_location() const { return base_.format_path(path_); }

  // Reads the items [`begin`, `end`) in one call, since the overhead of an HDF5 read equals the
  // cost of thousands of points.
  [[nodiscard]] std::vector<FileContents> read(size_t begin, size_t end) const {
    std::vector<Measure> measures;
    DoubleVector values;
    if (ragged_) {
      measures = ragged_->read(begin, end);
    } else {
      values.resize((end - begin) * values_per_item_);
      base_.read_rows(path_, begin, values);
    }
    const auto make_contents = [&](size_t i) {
      if (ragged_) return make_point_contents(std::move(measures[i]), options_, axes_);
      const double* const first = values.data() + i * values_per_item_;
      return make_array_contents({item_shape_, {first, first + values_per_item_}}, options_);
    };
    std::vector<FileContents> contents;
    for (size_t item_index = begin; item_index < end; ++item_index) {
      contents.push_back(run_with_error_context(
          [&] { return fmt::format("{}, item {}", format_location(), item_index); },
          [&] { return make_contents(item_index - begin); }));
      for (Channel& channel : contents.back().channels) {
        if (channel.unit.empty()) channel.unit = unit_;
        if (is_diagram(channel.kind) && !channel.homology_dimension)
          channel.homology_dimension = homology_dimension_;
      }
    }
    return contents;
  }

  [[nodiscard]] size_t count_values(size_t item_index) const {
    return ragged_ ? sizes_[item_index] * axes_.size() : values_per_item_;
  }

  // Takes the channels from the first item; scans all items if a third column holds homology
  // dimensions.
  [[nodiscard]] ArraySchema infer_schema() const {
    const size_t column_count = ragged_ ? axes_.size() : item_shape_.back();
    const size_t scanned_item_count =
        options_.kind == Kind::diagram && column_count > 2 ? sizes_.size() : 1;
    std::map<std::string, Channel> channels_by_name;
    ArraySchema schema;
    for (const ItemRange range :
         split_into_ranges(make_iota(scanned_item_count),
                           [&](size_t item_index) { return count_values(item_index); })) {
      const std::vector<FileContents> range_contents = read(range.begin, range.end);
      if (range.begin == 0) schema.column_labels = range_contents.front().column_labels;
      for (const FileContents& contents : range_contents) {
        for (const Channel& channel : contents.channels)
          channels_by_name.emplace(channel.name, channel);
      }
    }
    for (const auto& [name, channel] : channels_by_name) schema.channels.push_back(channel);
    return schema;
  }

 private:
  void open_ragged(const Group& group) {
    ragged_.emplace(group);
    sizes_ = ragged_->get_sizes();
    if (ragged_->get_dimension() > max_column_count) throw_size_limit_error();
    axes_ = group.contains("axes") ? to_strings(group.read("axes"))
                                   : StringVector(ragged_->get_dimension());
    if (axes_.size() != ragged_->get_dimension()) {
      throw InputError("{}: must name each column of the points", group.format_path("axes"));
    }
    const auto attributes = group.read_attributes();
    if (const auto* unit = find_attribute<std::string>(attributes, "unit")) unit_ = *unit;
    const auto* dimension = find_attribute<std::int64_t>(attributes, "homology_dimension");
    if (dimension != nullptr && *dimension >= 0) homology_dimension_ = *dimension;
    const auto* kind_name = find_attribute<std::string>(attributes, "kind");
    if (options_.kind) return;
    if (path_.starts_with("diagrams/")) options_.kind = Kind::diagram;
    for (const Kind kind : {Kind::cloud, Kind::series, Kind::diagram, Kind::rotated_diagram}) {
      if (kind_name != nullptr && *kind_name == to_string(kind)) options_.kind = kind;
    }
  }

  void open_array() {
    const hdf5::Shape shape = base_.read_shape(path_);
    if (shape.size() < 2) {
      throw InputError("{}: expected items x points x coordinates, found {}", format_location(),
                       format_shape(shape));
    }
    item_shape_.assign(shape.begin() + 1, shape.end());
    double value_count = 1;
    for (const size_t extent : item_shape_) value_count *= static_cast<double>(extent);
    if (value_count > max_values_per_item || shape[0] > max_item_count) throw_size_limit_error();
    values_per_item_ = static_cast<size_t>(value_count);
    sizes_.assign(shape[0], shape[1]);
  }

  [[noreturn]] void throw_size_limit_error() const {
    throw InputError("{}: exceeds the limit of {} items or of 2^28 values per item",
                     format_location(), max_item_count);
  }

  Group base_;
  std::string path_;
  FileOptions options_;
  std::vector<size_t> sizes_;
  std::optional<hdf5::RaggedReader> ragged_;
  StringVector axes_;
  std::string unit_;
  std::optional<size_t> homology_dimension_;
  hdf5::Shape item_shape_;
  size_t values_per_item_ = 0;
};

// Returns `path` if it is an array or a ragged group, and otherwise its ragged child groups.
StringVector expand_path(const Group& base, const std::string& path) {
  if (!base.is_group(path) || is_ragged(base, path)) return {path};
  StringVector paths;
  for (const std::string& child : base.open_group(path).list_children()) {
    const std::string child_path = path == "." ? child : fmt::format("{}/{}", path, child);
    // A dangling link may be a channel, so it is an error rather than skipped.
    if (!base.is_group(child_path)) base.check_link(child_path);
    if (is_ragged(base, child_path)) paths.push_back(child_path);
  }
  return paths;
}

StringVector find_data_paths(const Group& base, const ConfigNode& data_option) {
  StringVector paths;
  for (const std::string& name : data_option.as_strings()) {
    if (!base.contains(name))
      data_option.throw_error(fmt::format("{} is missing; {}", base.format_path(name),
                                          suggest_name(name, base.list_children())));
    paths.append_range(expand_path(base, name));
  }
  for (const char* default_path : {"diagrams", "measures", "."}) {
    if (data_option.is_null() && paths.empty() && base.is_group(default_path))
      paths = expand_path(base, default_path);
  }
  if (!paths.empty()) return paths;
  // Fall back to the only array with at least three axes, then to the only matrix, whose rows are
  // the items.
  for (const size_t min_axis_count : {3, 2}) {
    if (!paths.empty()) break;
    for (const std::string& child : base.list_children()) {
      const hdf5::Shape shape = base.is_group(child) ? hdf5::Shape{} : base.read_shape(child);
      if (shape.size() >= min_axis_count && (shape.size() > 2 || shape[1] > 1))
        paths.push_back(child);
    }
  }
  if (data_option.is_null() && paths.size() == 1) return paths;
  throw InputError(
      "{}: set `data` to the array or ragged group that contains the items; available: {}",
      base.format_path(""), join(base.list_children()));
}

// Reads the per-item array that `option` names. Returns `item_count` empty strings if an optional
// array is missing.
StringVector read_item_strings(const Group& base, const ConfigNode& option, size_t item_count,
                               const DataContext& context, SourceFiles& files) {
  if (option.is_null()) return StringVector(item_count);
  const std::string& name = option.as_string();
  for (const std::string& path : {name, name + "s", "items/" + name}) {
    if (!base.contains(path) || base.is_group(path)) continue;
    files.add(base, path);
    const hdf5::Shape shape = base.read_shape(path);
    if (shape == hdf5::Shape{item_count} || shape == hdf5::Shape{item_count, 1})
      return to_strings(context.uses_format_1_rules ? base.read(path)
                                                    : base.read_with_enum_names(path));
    throw InputError("{}: has shape {}, but there are {} items", base.format_path(path),
                     format_shape(shape), item_count);
  }
  if (name == option.key || context.training_channels != nullptr) return StringVector(item_count);
  option.throw_error(fmt::format("{} is missing; {}", base.format_path(name),
                                 suggest_name(name, base.list_children())));
}

std::vector<ItemMetadata> read_item_metadata(const Group& base, size_t item_count,
                                             const ConfigNode& options, const DataContext& context,
                                             SourceFiles& files) {
  const StringVector ids = read_item_strings(base, options["id"], item_count, context, files);
  const StringVector labels = read_item_strings(base, options["label"], item_count, context, files);
  const StringVector groups = read_item_strings(base, options["group"], item_count, context, files);
  const StringVector splits = read_item_strings(base, options["split"], item_count, context, files);
  std::vector<ItemMetadata> items;
  for (size_t i = 0; i < item_count; ++i) {
    const auto split = parse_split(splits[i]);
    if (!split)
      options["split"].throw_error(
          fmt::format("item {}: expected train or test, found {}", i, quote_text(splits[i])));
    items.push_back({ids[i].empty() ? std::to_string(i) : ids[i], normalise_label(labels[i]),
                     normalise_label(groups[i]), *split});
  }
  return items;
}

Group open_base_group(const std::filesystem::path& file, const ConfigNode& case_option) {
  Group root = Group::open(file);
  if (!root.contains("cases") || !root.read_attributes().contains("format_version")) return root;
  root = hdf5::open_versioned_file(file);
  const std::string path = "cases/" + case_option.as_string();
  if (!root.contains(path))
    case_option.throw_error(fmt::format("{} is missing", root.format_path(path)));
  return root.open_group(path);
}

struct ChannelSource {
  ItemArrayReader reader;
  std::string name;  // empty: the default channel
  Channels channels;
};

std::vector<Item> read_items(const std::vector<ChannelSource>& sources, ItemRange range) {
  std::vector<Item> items(range.end - range.begin);
  for (const ChannelSource& source : sources) {
    for (size_t i = 0; FileContents& contents : source.reader.read(range.begin, range.end)) {
      for (const Channel& channel : source.channels) {
        // A homology dimension may have no bars.
        auto& value = contents.item.channels.try_emplace(channel.name, Measure{2}).first->second;
        items[i].set(make_channel_name(source.name, channel), std::move(value));
      }
      ++i;
    }
  }
  return items;
}

// The loader reads a whole range on the first access to one of its items, and buffers the rest
// until they are loaded.
ItemLoader make_range_loader(const std::shared_ptr<const std::vector<ChannelSource>>& sources,
                             std::span<const size_t> requested_indices) {
  const std::vector<ItemRange> ranges = split_into_ranges(
      requested_indices,
      [&](size_t item_index) { return sources->front().reader.count_values(item_index); });
  struct RangeBuffer {
    std::mutex mutex;
    std::vector<Item> items;
    size_t remaining_count = 0;
  };
  return [=, buffers = std::make_shared<std::vector<RangeBuffer>>(ranges.size())](size_t index) {
    const auto range = std::ranges::upper_bound(ranges, index, {}, &ItemRange::end);
    if (range == ranges.end() || index < range->begin)
      throw std::logic_error("the item was not requested in Dataset::make_loader");
    RangeBuffer& buffer = (*buffers)[range - ranges.begin()];
    const std::scoped_lock lock(buffer.mutex);
    if (buffer.remaining_count == 0) {
      buffer.items = read_items(*sources, *range);
      buffer.remaining_count = buffer.items.size();
    }
    Item item = std::move(buffer.items[index - range->begin]);
    if (--buffer.remaining_count == 0) buffer.items = std::vector<Item>();
    return item;
  };
}

Dataset make_hdf5_dataset(const ConfigNode& options, const DataContext& context) {
  std::filesystem::path file = locate_data(options, context);
  if (std::filesystem::is_directory(file)) file /= results_file_name;
  const Group base = open_base_group(file, options["case"]);
  const StringVector paths = find_data_paths(base, options["data"]);
  const auto sources = std::make_shared<std::vector<ChannelSource>>();
  Dataset dataset;
  SourceFiles files(file);
  ColumnLabels labels;
  for (const std::string& path : paths) {
    files.add(base, path);
    ItemArrayReader reader(base, path, parse_array_options(options, context));
    const size_t item_count = reader.get_sizes().size();
    if (sources->empty())
      dataset.items = read_item_metadata(base, item_count, options, context, files);
    if (item_count == 0 || item_count != dataset.items.size()) {
      throw InputError("{}: has {} items, expected {}", reader.format_location(), item_count,
                       std::max<size_t>(dataset.items.size(), 1));
    }
    for (size_t i = 0; i < item_count; ++i)
      dataset.items[i].cost += static_cast<double>(reader.get_sizes()[i]);
    const bool is_named = paths.size() > 1 || (path != "." && is_ragged(base, path));
    const ArraySchema schema = reader.infer_schema();
    const ChannelSource& source = sources->emplace_back(
        std::move(reader), is_named ? path.substr(path.rfind('/') + 1) : "", schema.channels);
    for (const Channel& channel : source.channels) {
      dataset.channels.emplace_back(channel).name = make_channel_name(source.name, channel);
      labels[dataset.channels.back().name] = schema.column_labels;
    }
  }
  dataset.files = std::move(files.paths);
  dataset.make_loader = [sources](std::span<const size_t> requested_indices) {
    return make_range_loader(sources, requested_indices);
  };
  // The coordinates in a Ballast results file have already been selected.
  if (needs_auxiliary_column_check(options, context) && !base.contains("tasks"))
    check_no_auxiliary_columns(dataset, labels, file);
  return dataset;
}

}  // namespace

DatasetType make_hdf5_type() {
  const Options layout_options{
      {"data", accepts::optional(accepts::set_of(accepts::string())), "~",
       "arrays of shape items x points x coordinates, ragged groups, or groups of those; defaults "
       "to `diagrams`, then `measures`, then the data found at the root"},
      {"case", accepts::integer(0), "0", "index of the case in a results file"},
      make_column_option("id", "array of item ids"),
      make_column_option("label", "array of class labels or regression targets"),
      make_column_option("group", "array of group (subject) ids"),
      make_column_option("split", "array with the value train or test for each item")};
  return {{"hdf5", "Arrays or ragged groups in an HDF5 file, such as Ballast's own results.",
           concatenate_options({make_path_options("an HDF5 file, or a results directory"),
                                layout_options, make_kind_options(), make_column_options()})},
          make_hdf5_dataset};
}

}  // namespace ballast
