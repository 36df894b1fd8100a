#include <ballast/core/error.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/confounding_columns.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/datasets/file_list.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/formats/data_file.hpp>

#include <cctype>
#include <set>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// The `file` option: a column name, or a template with column names in braces, as in
// "fcs/{number:04}.fcs".
class FileNameTemplate {
 public:
  explicit FileNameTemplate(const ConfigNode& option) {
    std::string_view remaining = option.as_string();
    if (!remaining.contains('{')) {
      fields_.push_back({"", option.as_string()});
      return;
    }
    for (size_t open_brace = 0; (open_brace = remaining.find('{')) != std::string_view::npos;) {
      const size_t close_brace = remaining.find('}', open_brace);
      if (close_brace == std::string_view::npos)
        option.throw_error("unclosed '{' in the file name template");
      const std::string_view placeholder =
          remaining.substr(open_brace + 1, close_brace - open_brace - 1);
      const size_t colon = placeholder.rfind(":0");
      const double width = colon == std::string_view::npos
                               ? 0
                               : parse_double(placeholder.substr(colon + 1)).value_or(-1);
      if (width < 0 || width > max_width)
        option.throw_error("expected {column}, or {column:04} to pad with zeros");
      fields_.push_back({std::string(remaining.substr(0, open_brace)),
                         std::string(placeholder.substr(0, colon)), static_cast<size_t>(width)});
      remaining.remove_prefix(close_brace + 1);
    }
    suffix_ = remaining;
  }

  [[nodiscard]] StringVector get_column_names() const {
    StringVector names;
    for (const Field& field : fields_) names.push_back(field.column);
    return names;
  }

  // Returns whether a table with `layout` is a file list. A bare column position must refer to a
  // non-numeric column, since a point table has a column there too.
  [[nodiscard]] bool matches_layout(const CsvLayout& layout) const {
    return std::ranges::all_of(fields_, [&](const Field& field) {
      const auto column = find_column(layout.columns, field.column);
      const bool is_bare_position =
          is_number(field.column) && field.prefix.empty() && suffix_.empty();
      return column && !(is_bare_position && layout.is_numeric[*column]);
    });
  }

  [[nodiscard]] std::string format_file_name(CsvReader& row) const {
    std::string name;
    for (const auto& [prefix, column, width] : fields_) {
      std::string cell = row.read_text(require_column(row.get_columns(), column));
      if (cell.empty())
        row.throw_row_error(
            fmt::format("column {} is empty, so this row has no file name", column));
      if (width > 0) cell = fmt::format("{:0>{}}", normalise_label(cell), width);
      name += prefix + cell;
    }
    std::ranges::replace(name, '\\', '/');  // Windows path separators
    return name + suffix_;
  }

 private:
  static constexpr double max_width = 20;

  struct Field {
    std::string prefix;
    std::string column;
    size_t width = 0;
  };

  std::vector<Field> fields_;
  std::string suffix_;
};

Source make_list_source(const fs::path& file, const ConfigNode& options) {
  const ConfigNode& encoding = options["list_encoding"];
  return make_text_source(file, encoding.is_null() ? options["encoding"] : encoding);
}

// The `header` option applies to the data files only. A file list has a header unless its columns
// are selected by position.
CsvLayout detect_list_layout(const Source& source, const ConfigNode& options) {
  CsvOptions csv{.decimal_mark = parse_csv_options(options).decimal_mark,
                 .expected_names = FileNameTemplate(options["file"]).get_column_names()};
  if (is_number(csv.expected_names.front())) csv.header = false;
  return infer_csv_layout(source, csv);
}

// Throws MissingDataError if all listed files are missing, and an InputError (an invalid list) if
// only some are.
[[noreturn]] void throw_missing_files(const std::string& first_error, size_t missing_count,
                                      size_t listed_count, const ConfigNode& options) {
  if (missing_count < listed_count)
    throw InputError("{} ({} of the {} files are missing)", first_error, missing_count,
                     listed_count);
  throw MissingDataError("{}; all files in the list are missing{}", first_error,
                         format_missing_data_hint(options));
}

// A file list for prediction must have the `id`, `channel` and `where` columns of the training
// list; without a header, at the same positions.
void check_training_columns(const CsvReader& row, const ConfigNode& options,
                            const InputSchema& training_schema) {
  const ConfigNode& id_option = options["id"];
  const StringVector& columns = row.get_columns();
  if (!id_option.is_null() && !find_column(columns, id_option.as_string()) &&
      (training_schema.pools_files || id_option.as_string() != "id"))
    throw make_missing_column_error("id", id_option.as_string());
  if (has_header(columns) || training_schema.columns.empty() ||
      training_schema.columns.size() == columns.size())
    return;
  const auto label_column = find_column(training_schema.columns, options["label"].scalar);
  StringVector required_columns = options["where"].get_keys();
  required_columns.insert(required_columns.end(), {id_option.scalar, options["channel"].scalar});
  for (const std::string& position : required_columns) {
    const auto column =
        is_number(position) ? find_column(training_schema.columns, position) : std::nullopt;
    if (!column || column == label_column) continue;
    const bool lacks_only_later_label =
        columns.size() + 1 == training_schema.columns.size() && column < label_column;
    if (lacks_only_later_label && column == find_column(columns, position)) continue;
    row.throw_file_error(
        fmt::format("has {} columns and no header, so column {} may differ from that of the "
                    "training list; provide all {} columns",
                    columns.size(), position, training_schema.columns.size()));
  }
}

FileList read_file_list(const Source& source, const ConfigNode& options,
                        const DataContext& context) {
  const FileNameTemplate name_template(options["file"]);
  CsvReader row(source, detect_list_layout(source, options));
  const StringVector& columns = row.get_columns();
  if (columns.empty()) row.throw_file_error("is empty");
  const auto id_column = find_optional_column(options["id"], columns, context);
  if (context.training_channels != nullptr)
    check_training_columns(row, options, InputSchema::from_context(context));
  const auto channel_column = find_optional_column(options["channel"], columns, context);
  const RowFilter filter(options, columns, context);
  for (const std::string& column : name_template.get_column_names()) {
    run_with_error_context([] { return "`file` selects the column of file names"; },
                           [&] { require_column(columns, column); });
  }
  std::vector<size_t> reserved_columns = filter.get_columns();
  if (id_column) reserved_columns.push_back(*id_column);
  ItemMetadataBuilder metadata_builder(options, context, columns, reserved_columns);
  reserved_columns.append_range(metadata_builder.get_columns());
  for (const std::string& column : name_template.get_column_names())
    reserved_columns.push_back(require_column(columns, column));
  ConfounderScreen confounders(columns.size(), reserved_columns);

  FileList list{.list_path = source.file,
                .schema = {.columns = columns, .has_ids = id_column.has_value()}};
  std::map<std::pair<fs::path, std::string>, size_t> line_numbers;
  StringVector missing_file_errors;
  while (row.next_row()) {
    row.check_column_count();
    if (!filter.matches(row)) continue;
    const std::string file_name = name_template.format_file_name(row);
    const fs::path path = (source.file.parent_path() / file_name).lexically_normal();
    const auto stored_path = find_plain_or_compressed(path);
    if (!stored_path)
      missing_file_errors.push_back(fmt::format("{}:{}: {} is not found", source.to_string(),
                                                row.get_line_number(), path.string()));
    const ListedFile listed_file{stored_path.value_or(path),
                                 channel_column ? row.read_text(*channel_column) : ""};
    if (listed_file.channel.contains('/'))
      row.throw_row_error("a channel name must not contain '/'");
    const auto [existing, is_new] = line_numbers.emplace(
        std::pair(listed_file.path, listed_file.channel), row.get_line_number());
    if (!is_new)
      row.throw_row_error(
          fmt::format("{} is already listed in line {}", file_name, existing->second));
    const size_t item_index = metadata_builder.add_row(
        row, id_column ? row.get_cell(*id_column) : std::string_view(file_name));
    confounders.add_row(row, item_index);
    list.files.resize(std::max(list.files.size(), item_index + 1));
    list.files[item_index].push_back(listed_file);
  }
  list.items = std::move(metadata_builder).finish(row);
  list.warnings = confounders.list_warnings(list.items, row);
  if (list.items.empty())
    row.throw_file_error(filter.get_columns().empty() ? "lists no files"
                                                      : "has no row that matches `where`");
  if (!missing_file_errors.empty())
    throw_missing_files(missing_file_errors.front(), missing_file_errors.size(),
                        line_numbers.size(), options);
  return list;
}

// A relative path parsed as [class/][subject/]...file, with an optional `train` or `test` directory
// at any level.
struct ParsedPath {
  fs::path relative_path;
  SplitAssignment split = SplitAssignment::none;
  StringVector directories;  // excluding the `train` or `test` directory

  explicit ParsedPath(fs::path path) : relative_path(std::move(path)) {
    for (const fs::path& directory : relative_path.parent_path()) {
      const SplitAssignment parsed_split =
          parse_split(directory.string()).value_or(SplitAssignment::none);
      if (parsed_split != SplitAssignment::none && split == SplitAssignment::none) {
        split = parsed_split;
      } else {
        directories.push_back(directory.string());
      }
    }
  }
};

constexpr size_t subject_depth = 2;

void check_no_replicates(const fs::path& directory, const std::vector<ParsedPath>& files) {
  std::set<std::pair<std::string, std::string>> subjects;
  for (const ParsedPath& file : files) {
    if (file.directories.size() < subject_depth) continue;
    if (!subjects.emplace(file.directories[0], file.directories[1]).second)
      throw UngroupedReplicatesError(directory / file.relative_path.parent_path());
  }
}

// Returns `name` with each token such as `H0`, `dim0` or `dgm_0` after index `start` changed to
// dimension 1.
std::string make_dimension_1_name(std::string name, size_t start) {
  const std::string lower_case_name = to_lower(name);
  for (const std::string_view token : {"h0", "h_0", "dim0", "dim_0", "dgm0", "dgm_0"}) {
    for (size_t position = start;
         (position = lower_case_name.find(token, position + 1)) != std::string::npos;) {
      const size_t end = position + token.size();
      if (std::isalnum(lower_case_name[position - 1] & 0x7f) == 0 &&
          std::isdigit(lower_case_name[end] & 0x7f) == 0)
        name[end - 1] = '1';
    }
  }
  return name;
}

// As separate items, a.H0.npy and a.H1.npy would double the sample size and leak across folds.
void check_no_per_dimension_files(const fs::path& directory, const std::vector<ParsedPath>& files) {
  std::set<std::string> names;
  for (const ParsedPath& file : files) names.insert("/" + file.relative_path.generic_string());
  for (const std::string& name : names) {
    // Skip the class directory, which may have any name.
    const size_t second_slash = name.find('/', 1);
    const size_t start = second_slash == std::string::npos ? 0 : second_slash;
    const std::string dimension_1_name = make_dimension_1_name(name, start);
    if (dimension_1_name == name || !names.contains(dimension_1_name)) continue;
    throw InputError(
        "{}: {} and {} appear to be two homology dimensions of one item; provide a file list with "
        "the columns file, id, channel and label, or only file and label if each file is an item",
        directory.string(), name.substr(1), dimension_1_name.substr(1));
  }
}

FileList group_files_into_items(const fs::path& directory, const std::vector<ParsedPath>& files,
                                const ConfigNode& options, bool is_training) {
  const bool pools_by_directory = options["id"].scalar == directory_keyword;
  const bool groups_by_directory = is_training && options["group"].scalar == directory_keyword;
  const ParsedPath& deepest = *std::ranges::max_element(
      files, {}, [](const ParsedPath& file) { return file.directories.size(); });
  const size_t depth = deepest.directories.size();
  if (is_training && (pools_by_directory || groups_by_directory) && depth < subject_depth)
    options[pools_by_directory ? "id" : "group"].throw_error(
        "`folder` requires the directory layout class/subject/file");
  if (pools_by_directory && depth > subject_depth) {
    throw InputError(
        "{}: is nested deeper than class/subject/file, so `id: folder` is ambiguous; provide a "
        "file list with an id column",
        (directory / deepest.relative_path).string());
  }
  if (is_training && !pools_by_directory &&
      (options["kind"].scalar == "diagram" || !options["unit"].is_null()))
    check_no_per_dimension_files(directory, files);
  if (is_training && !pools_by_directory && !groups_by_directory && !options["group"].is_null())
    check_no_replicates(directory, files);

  // Prediction data may lack the class level, or be the directory of a single subject.
  const bool has_classes = !pools_by_directory || depth == subject_depth;
  FileList list{.schema = {.has_ids = pools_by_directory}};
  std::map<std::string, size_t> item_indices;
  for (const ParsedPath& file : files) {
    const bool is_pooled = pools_by_directory && file.directories.size() == depth;
    ItemMetadata item{
        .id = (is_pooled ? file.relative_path.parent_path() : file.relative_path).generic_string()};
    if (item.id.empty()) item.id = fs::canonical(directory).filename();
    item.split = file.split;
    for (const std::string& name : file.directories) {
      if (has_classes && item.label.empty()) item.label = normalise_label(name);
    }
    // The group is the subject directory's name without the class: a subject may appear in several
    // classes, as before and after a treatment.
    if (groups_by_directory)
      item.group = file.directories.size() < subject_depth ? item.id : file.directories[1];
    const auto [entry, is_new] = item_indices.emplace(item.id, list.items.size());
    if (is_new) list.items.push_back(std::move(item));
    list.files.resize(list.items.size());
    list.files[entry->second].push_back({directory / file.relative_path});
  }
  return list;
}

// An output directory is skipped whole, which drops a class if a run was written into that class's
// directory. Returns a note for each of `output_directories` with a file of one of the `extensions`
// that Ballast did not write.
StringVector describe_skipped_data(std::vector<fs::path> output_directories,
                                   const std::set<std::string>& extensions) {
  static const std::set<std::string> output_names{"summary.csv", "predictions.csv",
                                                  "item_results.csv", "result_bars.csv"};
  std::ranges::sort(output_directories);
  StringVector notes;
  for (const fs::path& directory : output_directories) {
    // The subdirectories of an export or a cache contain Ballast's own data files.
    const bool is_run = is_run_directory(directory) || fs::exists(directory / model_file_name);
    const std::vector<Source> sources = list_sources(directory);
    const auto data_file = std::ranges::find_if(sources, [&](const Source& source) {
      return (is_run || source.file.parent_path() == directory) &&
             extensions.contains(source.get_extension()) &&
             !output_names.contains(source.get_name());
    });
    if (data_file == sources.end()) continue;
    notes.push_back(fmt::format(
        "{}: is skipped as an output directory of Ballast, but contains other files, such as {}; "
        "if they are data, move the outputs and the hidden file .ballast out of it",
        directory.string(), data_file->file.lexically_relative(directory).string()));
  }
  return notes;
}

FileList scan_directory(const fs::path& directory, const ConfigNode& options,
                        const DataContext& context) {
  std::vector<fs::path> output_directories;
  std::vector<Source> sources = list_sources(directory, &output_directories);
  const auto is_top_level = [&](const Source& source) {
    return !source.file.lexically_relative(directory).has_parent_path();
  };
  std::erase_if(sources, is_auxiliary_file);
  // Top-level files next to class directories are lists and notes, not items.
  if (context.training_channels == nullptr && !std::ranges::all_of(sources, is_top_level))
    std::erase_if(sources, is_top_level);
  std::vector<ParsedPath> files;
  std::set<std::string> extensions;
  for (const Source& source : sources) {
    if (is_top_level(source) && is_file_list(source.file, options)) continue;
    files.emplace_back(source.file.lexically_relative(directory));
    if (!output_directories.empty()) extensions.insert(source.get_extension());
  }
  if (files.empty()) {
    throw InputError("{}: contains no data files{}", directory.string(),
                     output_directories.empty() ? "" : " outside Ballast's output directories");
  }
  FileList list =
      group_files_into_items(directory, files, options, context.training_channels == nullptr);
  list.notes = describe_skipped_data(std::move(output_directories), extensions);
  return list;
}

}  // namespace

bool is_auxiliary_file(const Source& source) {
  static const std::set<std::string> extensions{".md",  ".pdf",   ".html", ".log", ".yaml",
                                                ".yml", ".json",  ".xml",  ".wsp", ".py",
                                                ".r",   ".ipynb", ".sh"};
  const std::string name = to_lower(source.get_name());
  return extensions.contains(source.get_extension()) || name.starts_with("readme") ||
         name.starts_with("licen");
}

bool is_file_list(const fs::path& file, const ConfigNode& options) {
  const Source source = make_list_source(file, options);
  if (has_item_format(source)) return false;
  const FileNameTemplate name_template(options["file"]);
  try {
    return name_template.matches_layout(detect_list_layout(source, options));
  } catch (const InputError&) {
    return false;  // the data file reader, which has the user's options, reports the error
  }
}

FileList list_files(const ConfigNode& options, const DataContext& context) {
  const fs::path path = locate_data(options, context);
  if (fs::is_directory(path)) {
    for (const char* key : {"id", "group", "split", "channel", "where"}) {
      const ConfigNode& option = options[key];
      const bool is_set = option.is_map() ? !option.children.empty()
                                          : option.is_scalar() && option.as_string() != key;
      const bool accepts_directory_keyword = option.key == "id" || option.key == "group";
      if (!is_set || context.training_channels != nullptr ||
          (accepts_directory_keyword && option.scalar == directory_keyword))
        continue;
      option.throw_error(
          fmt::format("requires a file list, but `path` is a directory{}",
                      accepts_directory_keyword
                          ? "; the value `folder` selects the subdirectories of each class"
                          : ""));
    }
    return scan_directory(path, options, context);
  }
  const Source source = make_list_source(path, options);
  if (has_item_format(source) ||
      (context.training_channels != nullptr && !is_file_list(path, options))) {
    return {{{.id = path.filename()}}, {{{path}}}};
  }
  return run_with_source_context(source, [&] { return read_file_list(source, options, context); });
}

}  // namespace ballast
