#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/datasets/auxiliary_columns.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/datasets/fcs_axes.hpp>
#include <ballast/datasets/file_list.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/formats/data_file.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/unused_columns.hpp>
#include <ballast/measure/transforms.hpp>

#include <set>

namespace ballast {
namespace {

namespace fs = std::filesystem;

FileOptions parse_file_options(const ConfigNode& options, const DataContext& context) {
  FileOptions file_options = parse_array_options(options, context);
  file_options.csv = parse_csv_options(options);
  file_options.array = options["array"].scalar;
  file_options.splits_colours = options["colour"].as_string() == "rgb";
  file_options.encoding = parse_encoding(options["encoding"]);
  file_options.fcs = {
      find_fcs_scaling(options["scaling"].as_string()).value_or(FcsScaling::automatic),
      options["data_set"].is_null() ? 0 : options["data_set"].as_size(),
      context.uses_format_1_rules};
  file_options.auxiliary_markers = InputSchema::from_context(context).auxiliary_markers;
  return file_options;
}

bool are_diagrams(const Channels& channels) {
  return channels.empty() || channels.front().kind == Kind::diagram;
}

// The schema shared by all files with the same value in the file list's `channel` column.
struct ChannelSchema {
  fs::path first_file;
  Channels channels;  // with the names used in the files
  StringVector column_labels;
  StringVector unused_columns;
  Panel panel;
};

void pool_measures(Measure& pooled, const Measure& measure, Kind kind) {
  append_points(pooled, measure);
  if (kind == Kind::diagram) pooled = split_diagrams(pooled, false).at(default_diagram_name);
}

class FileSet {
 public:
  FileSet(FileList list, FileOptions file_options, const ConfigNode& options,
          const DataContext& context)
      : list_(std::move(list)), options_(std::move(file_options)) {
    for (const size_t dimension : options["dimensions"].as_sizes()) {
      dimension_names_.push_back(fmt::format("H{}", dimension));
    }
    std::map<std::string, std::vector<fs::path>> files;
    for (const std::vector<ListedFile>& item_files : list_.files) {
      for (const ListedFile& file : item_files) files[file.channel].push_back(file.path);
    }
    for (const auto& [name, paths] : files) {
      ChannelSchema& schema = schemas_[name] = infer_schema(paths);
      if (context.training_channels != nullptr) {
        if (drop_unknown_markers(name, schema, *context.training_channels))
          schema = infer_schema(paths);
        align_with_model(name, schema, *context.training_channels);
      }
      if (schema.channels.empty())
        schema.channels = {make_imported_diagram_channel(default_diagram_name, options_)};
    }
    for (size_t item_index = 0; item_index < list_.items.size(); ++item_index)
      check_item_files(item_index);
  }

  [[nodiscard]] Dataset make_dataset_metadata() const {
    constexpr double bytes_per_point = 20;
    Dataset dataset{.items = list_.items, .notes = list_.notes, .warnings = list_.warnings};
    if (list_.list_path) dataset.files.push_back(*list_.list_path);
    for (size_t item_index = 0; item_index < list_.items.size(); ++item_index) {
      for (const ListedFile& file : list_.files[item_index]) {
        if (!fs::is_regular_file(file.path))
          throw InputError("{}: is not a regular file", file.path.string());
        dataset.files.push_back(file.path);
        dataset.items[item_index].cost +=
            divide_as_double(fs::file_size(file.path), bytes_per_point);
      }
    }
    for (const auto& [name, schema] : schemas_) {
      for (const Channel& channel : schema.channels) {
        Channel& output_channel = dataset.channels.emplace_back(channel);
        output_channel.name = make_channel_name(name, channel);
        if (is_diagram(output_channel.kind) && !output_channel.homology_dimension)
          output_channel.homology_dimension = parse_homology_dimension(name);
      }
      dataset.notes.append_range(describe_unused_columns(schema.unused_columns));
      if (!schema.panel.dropped_markers.empty()) {
        dataset.notes.push_back(
            fmt::format("dropped auxiliary FCS channels: {}; list one in `columns` to keep it",
                        join(schema.panel.dropped_markers)));
      }
    }
    return dataset;
  }

  [[nodiscard]] ColumnLabels get_channel_column_labels() const {
    ColumnLabels labels;
    for (const auto& [name, schema] : schemas_)
      labels[make_channel_name(name, schema.channels.front())] = schema.column_labels;
    return labels;
  }

  [[nodiscard]] std::vector<FcsAxis> list_fcs_axes() const {
    std::vector<FcsAxis> axes;
    for (const auto& [name, schema] : schemas_) {
      const Channel& channel = schema.channels.front();
      for (size_t axis = 0; axis < std::min(schema.panel.detectors.size(), channel.axes.size());
           ++axis) {
        axes.push_back({make_channel_name(name, channel), channel.axes[axis],
                        schema.panel.detectors[axis], schema.panel.scalings[axis]});
      }
    }
    return axes;
  }

  [[nodiscard]] bool is_cytometry() const {
    return std::ranges::none_of(
        schemas_, [](const auto& entry) { return entry.second.panel.detectors.empty(); });
  }

  [[nodiscard]] Item load(size_t index) const {
    Item item;
    for (const ListedFile& file : list_.files[index]) {
      const ChannelSchema& schema = schemas_.at(file.channel);
      FileContents contents = read_contents(file.path);
      run_with_source_context({file.path}, [&] { conform_to_schema(contents, schema); });
      for (const Channel& channel : schema.channels) {
        Item::Value& value = contents.item.channels.at(channel.name);
        const std::string name = make_channel_name(file.channel, channel);
        if (item.channels.contains(name)) {
          pool_measures(item.get(name), std::get<Measure>(value), channel.kind);
        } else {
          item.set(name, std::move(value));
        }
      }
    }
    return item;
  }

 private:
  [[nodiscard]] FileContents read_contents(const fs::path& file) const {
    FileContents contents = read_data_file(file, options_);
    if (dimension_names_.empty() || !contents.item.channels.contains(default_diagram_name))
      return contents;
    if (dimension_names_.size() > 1) {
      throw InputError(
          "{}: has no homology dimension column, so `dimensions` must list exactly one",
          file.string());
    }
    contents.channels.front().name = dimension_names_.front();
    contents.item =
        make_item(dimension_names_.front(), std::move(contents.item.get(default_diagram_name)));
    return contents;
  }

  // Takes the schema from the first file. For diagrams every file is scanned, since a file omits
  // dimensions that have no bars.
  [[nodiscard]] ChannelSchema infer_schema(const std::vector<fs::path>& files) const {
    FileContents first_contents = read_contents(files.front());
    ChannelSchema schema{files.front(), std::move(first_contents.channels),
                         std::move(first_contents.column_labels),
                         std::move(first_contents.unused_columns), std::move(first_contents.panel)};
    if (!are_diagrams(schema.channels)) return schema;
    std::vector<StringVector> channel_names_by_file(dimension_names_.empty() ? files.size() : 0);
    parallel_for(channel_names_by_file.size(), [&](size_t i) {
      channel_names_by_file[i] = get_channel_names(read_contents(files[i]).channels);
    });
    std::set<std::string> names(dimension_names_.begin(), dimension_names_.end());
    for (const StringVector& file_channel_names : channel_names_by_file)
      names.insert(file_channel_names.begin(), file_channel_names.end());
    schema.channels.clear();
    for (const std::string& name : names)
      schema.channels.push_back(make_imported_diagram_channel(name, options_));
    return schema;
  }

  // If FCS files have all parameters of the model, marks the others as auxiliary. Returns whether
  // there are any.
  bool drop_unknown_markers(const std::string& name, const ChannelSchema& schema,
                            const Channels& training_channels) {
    if (schema.panel.detectors.empty() || !options_.columns.coordinates.empty()) return false;
    const Channel& channel = schema.channels.front();
    const auto expected =
        std::ranges::find(training_channels, make_channel_name(name, channel), &Channel::name);
    if (expected == training_channels.end()) return false;
    StringVector unknown = channel.axes;
    for (const Channel& training_channel : training_channels) {
      unknown = match_marker_names(unknown, schema.panel, training_channel.axes, "the model");
      std::erase_if(unknown, [&](const std::string& marker) {
        return std::ranges::contains(training_channel.axes, marker);
      });
    }
    if (unknown.empty() || unknown.size() + expected->axes.size() != channel.axes.size())
      return false;
    options_.auxiliary_markers.append_range(unknown);
    return true;
  }

  // Aligns `schema` with `training_channels`. Adds the model's homology dimensions, which may have
  // no bars in a small prediction set.
  void align_with_model(const std::string& name, ChannelSchema& schema,
                        const Channels& training_channels) const {
    const std::string prefix = name.empty() ? "" : name + "_";
    for (const Channel& training_channel : training_channels) {
      const StringVector channel_names = get_channel_names(schema.channels);
      if (!are_diagrams(schema.channels)) {
        if (training_channel.name != make_channel_name(name, schema.channels[0])) continue;
        run_with_source_context({schema.first_file}, [&] {
          StringVector& axes = schema.channels[0].axes;
          axes = match_marker_names(axes, schema.panel, training_channel.axes, "the model");
          match_axes(axes, training_channel.axes, "the model");
        });
      } else if (training_channel.name.starts_with(prefix + "H") &&
                 !std::ranges::contains(channel_names, default_diagram_name)) {
        const std::string unprefixed_name = training_channel.name.substr(prefix.size());
        if (!std::ranges::contains(channel_names, unprefixed_name))
          schema.channels.push_back(make_imported_diagram_channel(unprefixed_name, options_));
      }
    }
  }

  void check_item_files(size_t item_index) const {
    for (const auto& [name, schema] : schemas_) {
      const auto file_count =
          std::ranges::count(list_.files[item_index], name, &ListedFile::channel);
      const Kind kind = schema.channels.front().kind;
      if (file_count == 1 || (file_count > 1 && (kind == Kind::cloud || kind == Kind::diagram)))
        continue;
      throw InputError(
          "{}: item '{}' has {}",
          list_.list_path.value_or(list_.files[item_index].front().path.parent_path()).string(),
          list_.items[item_index].id,
          file_count == 0 ? fmt::format("no file for the channel '{}'", name)
                          : fmt::format("{} files, but only clouds and diagrams can be pooled; use "
                                        "`group` to keep other replicates in the same fold",
                                        file_count));
    }
  }

  // Gives `contents` the channels and the axis order of `schema`.
  static void conform_to_schema(FileContents& contents, const ChannelSchema& schema) {
    const std::string first_file_name = schema.first_file.string();
    if (are_diagrams(contents.channels) && are_diagrams(schema.channels)) {
      for (const Channel& channel : schema.channels)
        contents.item.channels.try_emplace(channel.name, Measure{2});
      return;
    }
    const Channel& expected = schema.channels.front();
    const Channel actual =
        contents.channels.empty() ? make_diagram_channel("", "") : contents.channels.front();
    check_same_kind(actual, expected, first_file_name);
    if (contents.channels.size() != schema.channels.size()) {
      throw InputError("has the channels {}, but {} has {}; `colour: rgb` requires PNG or TIFF",
                       join(get_channel_names(contents.channels)), first_file_name,
                       join(get_channel_names(schema.channels)));
    }
    if (!is_measure(actual.kind)) return;
    const StringVector axes =
        match_marker_names(actual.axes, contents.panel, expected.axes, first_file_name);
    for (size_t axis = 0; const std::string& detector : contents.panel.detectors) {
      const size_t detector_index =
          std::ranges::find(schema.panel.detectors, detector) - schema.panel.detectors.begin();
      if (detector_index < schema.panel.detectors.size() &&
          expected.axes[detector_index] != axes[axis]) {
        throw InputError(
            "detector {} measures {}, but {} in {}; if these are the same marker, list the "
            "detectors in `columns`",
            detector, axes[axis], expected.axes[detector_index], first_file_name);
      }
      ++axis;
    }
    Measure& measure = contents.item.get(actual.name);
    measure =
        ColumnSelection{match_axes(axes, expected.axes, first_file_name)}.apply(std::move(measure));
    check_measure(measure, expected);
  }

  FileList list_;
  FileOptions options_;
  StringVector dimension_names_;
  std::map<std::string, ChannelSchema> schemas_;
};

// Returns the index of the first item with several files in one channel.
std::optional<size_t> find_first_pooled_item(const FileList& list) {
  for (size_t item_index = 0; item_index < list.files.size(); ++item_index) {
    std::set<std::string> channels;
    for (const ListedFile& file : list.files[item_index]) {
      if (!channels.insert(file.channel).second) return item_index;
    }
  }
  return std::nullopt;
}

void check_pooling_matches_training(const FileList& list, const ConfigNode& options,
                                    const InputSchema& training_schema) {
  const std::string& path = options["path"].as_string();
  if (const auto pooled_index = find_first_pooled_item(list);
      pooled_index && !training_schema.has_ids) {
    throw InputError(
        "{}: pools several files into the item '{}', but the model was trained on single files; "
        "remove the column '{}'",
        path, list.items[*pooled_index].id, options["id"].as_string());
  }
  if (training_schema.pools_files && !list.schema.has_ids && list.items.size() > 1) {
    throw InputError(
        "{}: the model was trained on items of several files, pooled by the column '{}' of a file "
        "list; provide a file list with that column",
        path, options["id"].as_string());
  }
}

// Returns the column names of `file`, or an empty list if it is not a table.
StringVector read_header(const fs::path& file, const ConfigNode& options) {
  try {
    if (!has_item_format({file}))
      return infer_csv_layout(make_text_source(file, options["encoding"]),
                              parse_csv_options(options))
          .columns;
  } catch (const InputError&) {
    return {};  // not a table, or invalid: its reader reports the error
  }
  return {};
}

Dataset make_dataset_view(const std::shared_ptr<const FileSet>& file_set) {
  Dataset dataset = file_set->make_dataset_metadata();
  dataset.make_loader = [file_set](std::span<const size_t>) -> ItemLoader {
    return [file_set](size_t index) { return file_set->load(index); };
  };
  return dataset;
}

Dataset make_files_dataset(const ConfigNode& options, const DataContext& context) {
  const FileList list = list_files(options, context);
  if (context.training_channels != nullptr)
    check_pooling_matches_training(list, options, InputSchema::from_context(context));
  InputSchema schema = list.schema;
  schema.pools_files = find_first_pooled_item(list).has_value();
  schema.point_columns = read_header(list.files.front().front().path, options);
  FileOptions file_options = parse_file_options(options, context);
  const auto file_set = std::make_shared<const FileSet>(list, file_options, options, context);
  Dataset dataset = make_dataset_view(file_set);
  if (needs_auxiliary_column_check(options, context)) {
    const ColumnLabels labels = file_set->get_channel_column_labels();
    if (file_set->is_cytometry()) {
      for (const auto& column : find_auxiliary_columns(dataset, labels))
        schema.auxiliary_markers.push_back(column.label);
    } else {
      check_no_auxiliary_columns(dataset, labels, list.files.front().front().path);
    }
  }
  // Training only: prediction takes the markers from the model, in `parse_file_options`.
  if (!schema.auxiliary_markers.empty()) {
    file_options.auxiliary_markers = schema.auxiliary_markers;
    dataset =
        make_dataset_view(std::make_shared<const FileSet>(list, file_options, options, context));
  }
  dataset.input_schema = schema.to_tree();
  write_fcs_axes(dataset.input_schema, file_set->list_fcs_axes());
  return dataset;
}

}  // namespace

DatasetType make_files_type() {
  const Options list_options{
      {"file", accepts::string(), "file",
       "column of file paths, relative to the list; or a template such as 'fcs/{number:04}.fcs'"},
      make_column_option(
          "id",
          "column of item ids; files with the same id are pooled into one item. For the directory "
          "layout class/subject/file, `id` and `group` accept the value `folder`"),
      make_column_option("channel", "column with the channel name of each file")};
  const Options format_options{
      {"dimensions", accepts::optional(accepts::set_of(accepts::integer(0, 99))), "~",
       "homology dimensions to keep; if unset, every file is scanned first to find them"},
      {"array", accepts::optional(accepts::string()), "~",
       "name of the array to read from an NPZ file"},
      {"colour", accepts::one_of({"grey", "rgb"}), "grey",
       "PNG and TIFF: grey reads the luminance; rgb reads the channels red, green and blue"},
      {"list_encoding", accepts::optional(accepts::string()), "~",
       "encoding of the file list, if it differs from that of the data files"},
      {"scaling", accepts::one_of({"auto", "stored", "linear", "compensated"}), "auto",
       "FCS scaling: stored keeps the raw values; linear inverts logarithmic amplification and "
       "gain; compensated also applies the file's spillover matrix, as does auto unless the file "
       "is already compensated"},
      {"data_set", accepts::optional(accepts::integer(1)), "~",
       "1-based index of the data set in each FCS file; required if a file has several"}};
  return {
      {"files",
       "One file per item: CSV, .pers, Perseus, OFF, OBJ, NPY, NPZ, PNG, TIFF or FCS, optionally "
       "compressed.",
       concatenate_options(
           {make_path_options("a CSV file list, or a directory with one subdirectory per class"),
            list_options, make_metadata_options(), make_kind_options(), make_column_options(),
            make_csv_options(), format_options})},
      make_files_dataset};
}

}  // namespace ballast
