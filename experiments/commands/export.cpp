#include <ballast/config/yaml.hpp>
#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/output_directory.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/hashed_dataset.hpp>

#include "commands/commands.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// Maps item ids and channel names, which are arbitrary strings, to file names that are valid on any
// file system and unique even on a case-insensitive one.
class FileNameAllocator {
 public:
  std::string allocate(const std::string& text) {
    constexpr size_t max_stem_length = 100;
    std::string stem = text.substr(0, max_stem_length);
    std::ranges::replace_if(
        stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
    if (stem.empty() || stem[0] == '.') stem.insert(0, 1, '_');
    std::string name = stem;
    for (size_t n = used_names_.size(); !used_names_.insert(to_lower(name)).second; ++n)
      name = fmt::format("{}-{}", stem, n);
    return name;
  }

 private:
  std::set<std::string> used_names_;
};

// Returns the homology dimension only for the channels H0, H1, ..., because the parts of an
// extended diagram share dimensions.
std::optional<size_t> get_exported_dimension(const Channel& channel) {
  const std::optional<size_t> dimension = channel.homology_dimension;
  const bool is_ordinary =
      channel.kind == Kind::diagram && dimension && channel.name == fmt::format("H{}", *dimension);
  return is_ordinary ? dimension : std::nullopt;
}

// Channels that are written to one file per item. H0, H1, ... form one group, as other tools
// expect.
struct ChannelGroup {
  Channels channels;
  std::string directory;
};

void write_csv(std::ostream& out, const Item& item, const Channels& channels, bool has_weights) {
  StringVector fields = channels.front().axes;
  if (get_exported_dimension(channels.front())) fields.insert(fields.begin(), "dimension");
  if (has_weights) fields.emplace_back("weight");
  out << format_csv_line(fields);
  for (const Channel& channel : channels) {
    const Measure& measure = item.get(channel.name);
    for (size_t i = 0; i < measure.size(); ++i) {
      fields.clear();
      if (const auto dimension = get_exported_dimension(channel))
        fields.push_back(std::to_string(*dimension));
      for (const double coordinate : measure.get_point(i))
        fields.push_back(format_csv_number(coordinate));
      if (has_weights) fields.push_back(format_csv_number(measure.weights[i]));
      out << format_csv_line(fields);
    }
  }
}

struct ExportFormat {
  bool is_pers = false;
  bool has_weights = true;
};

// Writes the item files, and a files.csv that the dataset type `files` can read.
void export_dataset(const HashedDataset& dataset, const fs::path& directory, ExportFormat format) {
  std::map<std::string, ChannelGroup> channel_groups;
  for (const Channel& channel : dataset.data.channels) {
    channel_groups[get_exported_dimension(channel) ? "" : channel.name].channels.push_back(channel);
  }
  FileNameAllocator directory_names;
  for (auto& [name, channel_group] : channel_groups)
    channel_group.directory = directory_names.allocate(name.empty() ? "H" : name);

  FileNameAllocator file_stems;
  std::string file_list_csv =
      format_csv_line(StringVector{"file", "id", "label", "group", "channel"});
  const auto write_item = [&](const ItemMetadata& metadata, const Item& item) {
    const std::string name = file_stems.allocate(metadata.id) + (format.is_pers ? ".pers" : ".csv");
    for (const auto& entry : channel_groups) {
      const ChannelGroup& channel_group = entry.second;
      write_staged_file(directory / channel_group.directory / name, [&](std::ostream& out) {
        if (!format.is_pers)
          return write_csv(out, item, channel_group.channels, format.has_weights);
        for (const Channel& channel : channel_group.channels)
          write_pers(out, item.get(channel.name), get_exported_dimension(channel));
      });
      file_list_csv +=
          format_csv_line(StringVector{channel_group.directory + "/" + name, metadata.id,
                                       metadata.label, metadata.group, entry.first});
    }
  };
  dataset.stream_chunks(
      dataset.get_chunks(), [](size_t /*index*/, Item& /*item*/) {},
      [&](Range chunk, std::span<const Item> items) {
        for (size_t i = 0; i < items.size(); ++i)
          write_item(dataset.data.items[chunk.begin + i], items[i]);
        return true;
      });
  write_staged_file(directory / "files.csv", [&](std::ostream& out) { out << file_list_csv; });
}

// Returns the names of the subdirectories of `directory` that were written.
StringVector export_sweep_point(const fs::path& results_path, const std::string& case_name,
                                const fs::path& directory, bool is_pers) {
  const hdf5::Group group =
      hdf5::open_versioned_file(results_path).open_group("cases/" + case_name);
  StringVector directory_names;
  for (const std::string group_name : {"diagrams", "measures"}) {
    if (!group.contains(group_name) || group.open_group(group_name).list_children().empty())
      continue;
    const ConfigNode dataset_config = make_dataset_config({{"type", "hdf5"},
                                                           {"path", results_path},
                                                           {"case", case_name},
                                                           {"data", group_name},
                                                           {"mass", "count"},
                                                           {"infinite_death", "none"}});
    export_dataset(HashedDataset(make_dataset(dataset_config, {.checks_auxiliary_columns = false})),
                   directory / directory_names.emplace_back(group_name),
                   {.is_pers = is_pers && group_name == "diagrams"});
  }
  // Generated clouds are not stored, so they are regenerated from the config.
  const ConfigNode config = parse_yaml(DataTree{group.read_attributes()}.get_string("config"),
                                       group.format_path("config"));
  if (const ConfigNode* dataset_config = config.find("dataset");
      dataset_config != nullptr && dataset_config->find("path") == nullptr) {
    const DataContext context{Seed(config["seed"].as_size())};
    export_dataset(
        HashedDataset(make_dataset(get_dataset_types().resolve(*dataset_config), context)),
        directory / directory_names.emplace_back("clouds"), {.has_weights = false});
  }
  return directory_names;
}

void export_results(const Arguments& arguments, const Communicator& communicator) {
  communicator.run_on_root([&] {
    const std::string format = arguments.get_string("--format", "pers");
    if (format != "pers" && format != "csv")
      throw InputError("--format: expected pers or csv, got '{}'", format);
    fs::path results_path = arguments.get_string("DIR");
    if (fs::is_directory(results_path)) results_path /= results_file_name;
    StringVector case_names =
        hdf5::open_versioned_file(results_path).open_group("cases").list_children();
    if (arguments.has("--case")) {
      const std::string requested_case = std::to_string(arguments.get_integer("--case"));
      if (!std::ranges::contains(case_names, requested_case))
        throw InputError("--case: out of range; {} has cases 0 to {}", results_path.string(),
                         case_names.size() - 1);
      case_names = {requested_case};
    }
    // Removes a trailing slash, with which "out/" would have an empty file name.
    const fs::path output_directory =
        (fs::path(arguments.get_string("--out", results_path.parent_path() / "export")) / "")
            .parent_path();
    StringVector file_list_paths;
    write_directory_atomically(output_directory, [&](const fs::path& temporary_directory) {
      create_output_directory(temporary_directory);
      for (const std::string& case_name : case_names) {
        for (const std::string& name : export_sweep_point(
                 results_path, case_name, temporary_directory / case_name, format == "pers")) {
          file_list_paths.push_back(output_directory / case_name / name / "files.csv");
        }
      }
      if (file_list_paths.empty()) {
        throw InputError(
            "{}: has no diagrams or generated clouds; `experiment: diagrams` stores "
            "the output of any pipeline",
            results_path.string());
      }
    });
    fmt::print("{}\n", join(file_list_paths, "\n"));
  });
}

}  // namespace

Command make_export_command() {
  return {"export",
          "Writes a run's diagrams, measures and generated clouds as text, for other tools.",
          {{"DIR", "The output directory of a run, or its results.h5."},
           {"--out", "The directory to create. Default: DIR/export."},
           {"--format", "The diagram file format: pers (GUDHI's) or csv. Default: pers."},
           {"--case", "The index of the case to export. Default: all cases.",
            Argument::Arity::one_integer}},
          export_results};
}

}  // namespace ballast
