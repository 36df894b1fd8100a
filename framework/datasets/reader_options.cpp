#include <ballast/core/error.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/datasets/reader_options.hpp>
#include <ballast/formats/encoding.hpp>

namespace ballast {

Options concatenate_options(std::initializer_list<Options> parts) {
  Options options;
  for (const Options& part : parts) options.append_range(part);
  return options;
}

Options make_path_options(std::string help) {
  return {{"path", accepts::string(), required, std::move(help)},
          {"source", accepts::optional(accepts::string()), "~",
           "where to obtain the data; shown in the error message if it is missing"}};
}

std::filesystem::path locate_data(const ConfigNode& options, const DataContext& context,
                                  const std::string& hint) {
  try {
    return context.resolve_path(options["path"]);
  } catch (const MissingDataError& error) {
    if (context.training_channels != nullptr) throw;
    throw MissingDataError(error.what() + format_missing_data_hint(options, hint));
  }
}

std::string format_missing_data_hint(const ConfigNode& options, const std::string& hint) {
  if (!options["source"].is_null()) return ". Data source: " + options["source"].as_string();
  return hint.empty() ? "" : ". " + hint;
}

std::string format_fetch_hint(const ConfigNode& options, std::string_view collection) {
  const std::filesystem::path directory = std::filesystem::path(options["path"].as_string()) / "";
  return fmt::format(
      "If it is a public dataset, `ballast fetch {}/{}` downloads it to the data directory",
      collection, directory.parent_path().stem().string());
}

Options make_column_options() {
  const ValueType name_list_type = accepts::optional(accepts::set_of(accepts::string()));
  return {{"columns", name_list_type, "~",
           "coordinate columns, by name or 1-based position; defaults to every numeric column "
           "without another role"},
          {"ignore", name_list_type, "~", "columns to exclude from the coordinates"},
          {"weight", accepts::optional(accepts::string()), "~", "column of point weights"}};
}

ColumnOptions parse_column_options(const ConfigNode& options, const DataContext& context) {
  return {options["columns"].as_strings(), options["ignore"].as_strings(), options["weight"].scalar,
          context.training_channels == nullptr};
}

Option make_encoding_option() {
  return {"encoding", accepts::string(), "UTF-8",
          "text encoding, as named by `iconv --list`, such as cp1252 or utf-16"};
}

std::string parse_encoding(const ConfigNode& encoding_option) {
  const std::string& encoding = encoding_option.as_string();
  run_with_error_context([&] { return encoding_option.location.to_string(); },
                         [&] { decode_text("", encoding); });
  return encoding;
}

Source make_text_source(const std::filesystem::path& path, const ConfigNode& encoding_option) {
  Source source = resolve_source(path);
  source.encoding = parse_encoding(encoding_option);
  return source;
}

Options make_csv_options() {
  return {make_encoding_option(),
          {"header", accepts::or_keyword(accepts::boolean(), "auto"), "auto",
           "whether the table has a header row"},
          {"decimal", accepts::one_of({"auto", "point", "comma"}), "auto", "the decimal mark"}};
}

CsvOptions parse_csv_options(const ConfigNode& options) {
  CsvOptions csv;
  if (options["header"].as_string() != "auto") csv.header = options["header"].as_bool();
  const std::string& decimal = options["decimal"].as_string();
  if (decimal != "auto") csv.decimal_mark = decimal == "comma" ? ',' : '.';
  return csv;
}

DataTree InputSchema::to_tree() const {
  // A name that is not valid UTF-8 can only belong to an unused column, so it is stored as empty.
  const auto make_name_array = [](StringVector names) {
    std::ranges::replace_if(names, std::not_fn(is_utf8), "");
    return Array{std::move(names)};
  };
  DataTree tree{.attributes = {{"has_ids", std::int64_t{has_ids}},
                               {"pools_files", std::int64_t{pools_files}}},
                .arrays = {{"columns", make_name_array(columns)},
                           {"point_columns", make_name_array(point_columns)}}};
  if (!auxiliary_markers.empty()) tree.arrays["bookkeeping_markers"] = {auxiliary_markers};
  return tree;
}

InputSchema InputSchema::from_context(const DataContext& context) {
  const DataTree& tree = context.training_schema;
  if (!tree.arrays.contains("columns")) return {};
  return {tree.get_strings("columns"), tree.get_strings("point_columns"),
          tree.get_int64("has_ids") != 0, tree.get_int64("pools_files") != 0,
          tree.arrays.contains("bookkeeping_markers") ? tree.get_strings("bookkeeping_markers")
                                                      : StringVector{}};
}

Options make_kind_options() {
  return {
      {"kind",
       accepts::one_of({"auto", "cloud", "series", "diagram", "image", "distances", "graph"}),
       "auto",
       "kind of data; auto is diagram for .pers files and for columns `birth` and `death`, image "
       "for a Perseus file, and otherwise cloud; graph expects an adjacency matrix of 0 and 1"},
      {"unit", accepts::optional(accepts::one_of({"radius", "squared_radius", "diameter"})), "~",
       "unit of a diagram's values; squared radii, as from GUDHI's alpha complex, are converted to "
       "radii"},
      {"infinite_death",
       accepts::or_keyword(accepts::or_keyword(accepts::number(), "none"), "auto"), "auto",
       "sentinel death value that marks an infinite bar; auto recognises -1 and the limits of "
       "numeric types; none reads every value literally"}};
}

FileOptions parse_array_options(const ConfigNode& options, const DataContext& context) {
  FileOptions file_options{.unit = options["unit"].scalar,
                           .columns = parse_column_options(options, context)};
  file_options.uses_format_1_rules = context.uses_format_1_rules;
  file_options.infinite_death = context.uses_format_1_rules
                                    ? InfiniteDeath::make_literal()
                                    : InfiniteDeath::parse(options["infinite_death"].as_string());
  if (options["kind"].as_string() != "auto")
    file_options.kind = parse_kind(options["kind"].as_string());
  if (!file_options.unit.empty() && file_options.kind.value_or(Kind::diagram) != Kind::diagram) {
    options["unit"].throw_error("only diagrams have a unit");
  }
  if (!file_options.unit.empty()) file_options.kind = Kind::diagram;
  return file_options;
}

}  // namespace ballast
