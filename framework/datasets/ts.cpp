#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/formats/series.hpp>

namespace ballast {
namespace {

namespace fs = std::filesystem;

struct SeriesFile {
  Source source;
  SplitAssignment split = SplitAssignment::none;
};

std::string get_lower_case_stem(const Source& source) {
  return to_lower(fs::path(source.get_name()).stem().string());
}

SplitAssignment infer_split(const Source& source) {
  const std::string stem = get_lower_case_stem(source);
  return stem.ends_with("_train")  ? SplitAssignment::train
         : stem.ends_with("_test") ? SplitAssignment::test
                                   : SplitAssignment::none;
}

// The UEA and UCR archives ship a dataset in several formats, along with variants that have longer
// names, such as NameDimension1_TRAIN.arff and Name_eq_TRAIN.ts.
std::vector<SeriesFile> find_series_files(const fs::path& path) {
  if (!is_directory_or_archive(path)) return {{{path}, infer_split({path})}};
  const std::vector<Source> sources = list_sources(path);
  for (const char* extension : {".ts", ".arff", ".tsv", ".txt"}) {
    std::map<std::string, std::vector<SeriesFile>> files_by_dataset;
    for (const Source& source : sources) {
      if (source.get_extension() != extension || infer_split(source) == SplitAssignment::none)
        continue;
      const std::string stem = get_lower_case_stem(source);
      files_by_dataset[stem.substr(0, stem.rfind('_'))].push_back({source, infer_split(source)});
    }
    if (files_by_dataset.empty()) continue;
    auto& [name, files] = *files_by_dataset.begin();
    std::ranges::sort(files, {}, &SeriesFile::split);
    const bool has_duplicate_split =
        std::ranges::adjacent_find(files, {}, &SeriesFile::split) != files.end();
    if (!has_duplicate_split && files_by_dataset.rbegin()->first.starts_with(name)) return files;
    throw InputError(
        "{}: contains several datasets, such as {} and {}; specify the directory of one",
        path.string(), files.front().source.to_string(),
        files_by_dataset.rbegin()->second.back().source.to_string());
  }
  for (const Source& source : sources) {
    if (source.get_extension() == ".tsf")
      return {{source}};  // its reader reports the unsupported format
  }
  throw InputError("{}: has no file NAME_TRAIN or NAME_TEST that ends in .ts, .arff, .tsv or .txt",
                   path.string());
}

MissingValuePolicy parse_missing_rule(const ConfigNode& option, const DataContext& context) {
  if (option.as_string() == "interpolate")
    return context.uses_format_1_rules ? MissingValuePolicy::interpolate_by_index
                                       : MissingValuePolicy::interpolate;
  return option.as_string() == "drop" ? MissingValuePolicy::drop : MissingValuePolicy::reject;
}

// Appends the items of `file` to `dataset`, sets or checks the channel, and adds a note with the
// number of missing values.
void append_item_metadata(const SeriesFile& file, MissingValuePolicy rule, bool is_training,
                          Dataset& dataset) {
  const char* const id_prefix = file.split == SplitAssignment::train  ? "train_"
                                : file.split == SplitAssignment::test ? "test_"
                                                                      : "";
  SeriesReader reader(file.source);
  const Kind kind = reader.has_bags() ? Kind::cloud : Kind::series;
  size_t item_count = 0;
  size_t missing_count = 0;
  size_t incomplete_series_count = 0;
  while (reader.next_series()) {
    if (dataset.channels.empty())
      dataset.channels = {{get_default_channel_name(kind), kind, reader.get_axes()}};
    const Channel& channel = dataset.channels.front();
    if (reader.get_dimension() != channel.axes.size()) {
      reader.throw_error(fmt::format("{} dimensions, but the training series have {}",
                                     reader.get_dimension(), channel.axes.size()));
    }
    if (item_count++ == 0 && reader.get_axes() != channel.axes)
      reader.throw_error("the attributes differ from those of the training file: " +
                         join(channel.axes));
    if (!is_utf8(reader.get_label()) && is_training)
      reader.throw_error(quote_text(reader.get_label()) + " " + describe_invalid_text());
    const SeriesReader::ValueCounts counts = reader.count_values();
    missing_count += counts.missing_value_count;
    incomplete_series_count += counts.missing_value_count > 0 ? 1 : 0;
    dataset.items.push_back(
        {.id = id_prefix + (reader.has_bags() ? reader.get_bag_id() : std::to_string(item_count)),
         .label = reader.get_label(),
         .split = file.split,
         .cost = static_cast<double>(counts.step_count)});
  }
  if (item_count == 0) reader.throw_error("the file ends before its first series");
  const bool drops_steps = rule == MissingValuePolicy::drop;
  if (missing_count == 0 || rule == MissingValuePolicy::reject ||
      (reader.has_bags() && !drops_steps))
    return;
  dataset.notes.push_back(
      fmt::format("{}: {} {} missing {} in {} of {} series", file.source.to_string(),
                  drops_steps ? "dropped the steps of" : "imputed", missing_count,
                  missing_count == 1 ? "value" : "values", incomplete_series_count, item_count));
}

Dataset make_ts_dataset(const ConfigNode& options, const DataContext& context) {
  const fs::path path = locate_data(options, context, format_fetch_hint(options, "timeseries"));
  std::vector<SeriesFile> files = find_series_files(path);
  const std::string encoding = parse_encoding(options["encoding"]);
  for (SeriesFile& file : files) file.source.encoding = encoding;
  const MissingValuePolicy rule = parse_missing_rule(options["missing"], context);
  Dataset dataset;
  for (const SeriesFile& file : files) {
    append_item_metadata(file, rule, context.training_channels == nullptr, dataset);
    if (!std::ranges::contains(dataset.files, file.source.file))
      dataset.files.push_back(file.source.file);
  }
  dataset.make_loader = [files, rule, channel = dataset.channels.front().name](
                            std::span<const size_t> requested_indices) {
    std::vector<Measure> series;
    size_t index = 0;
    for (const SeriesFile& file : files) {
      for (SeriesReader reader(file.source);
           series.size() < requested_indices.size() && reader.next_series(); ++index) {
        if (index == requested_indices[series.size()]) series.push_back(reader.parse_series(rule));
      }
    }
    return make_item_loader(channel, requested_indices, std::move(series));
  };
  return dataset;
}

}  // namespace

DatasetType make_ts_type() {
  return {
      {"ts",
       "Time series of the UEA and UCR archives, in the channel `series`; Weka's multi-instance "
       "bags, in `points`",
       concatenate_options(
           {make_path_options("a directory or archive with NAME_TRAIN and NAME_TEST (.ts, .arff, "
                              ".tsv), or one such file"),
            {{"missing", accepts::one_of({"interpolate", "drop", "refuse"}), "interpolate",
              "handling of missing values: interpolate linearly in time, drop the time step, or "
              "report an error"},
             make_encoding_option()}})},
      make_ts_dataset};
}

}  // namespace ballast
