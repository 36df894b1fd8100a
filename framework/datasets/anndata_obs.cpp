#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/datasets/anndata_obs.hpp>

#include <algorithm>

namespace ballast {
namespace {

struct ObsColumns {
  StringVector names;
  std::vector<hdf5::AnnotationColumn> columns;  // with the categories as cells
  std::vector<bool> is_numeric;
};

std::string quote_obs_cell(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

ObsColumns read_obs_columns(const hdf5::AnnotationFrame& obs, const StringVector& required_names) {
  constexpr size_t max_inferred_item_count = 100'000;
  ObsColumns result;
  for (const std::string& name : obs.list_columns()) {
    throw_if_stop_requested();
    const bool is_required = std::ranges::contains(required_names, to_lower(name), to_lower);
    auto column = obs.read_column(
        name, is_required ? SIZE_MAX : std::min(obs.get_row_count() / 2, max_inferred_item_count));
    if (!column) continue;
    bool is_numeric = true;
    for (std::string& category : column->categories) {
      is_numeric = is_numeric && is_number(category);
      // The reader skips the repeated rows of an item faster if they have no quotes.
      if (category.find_first_of("\"#\t\r\n") != std::string::npos)
        category = quote_obs_cell(category);
    }
    result.names.push_back(name);
    result.columns.push_back(std::move(*column));
    result.is_numeric.push_back(is_numeric);
  }
  return result;
}

// Each cell is followed by a tab, and each row by `row_suffix`.
Source format_obs_rows(const std::filesystem::path& file, std::string text, const ObsColumns& obs,
                       size_t row_count, std::string_view row_suffix) {
  for (size_t row = 0; row < row_count; ++row) {
    for (const hdf5::AnnotationColumn& column : obs.columns) {
      if (column.codes[row] >= 0) text += column.categories[column.codes[row]];
      text += '\t';
    }
    text += row_suffix;
  }
  return {.file = file,
          .member = "obs",
          .contents = std::make_shared<const std::string>(std::move(text))};
}

}  // namespace

bool is_anndata_path(const std::filesystem::path& path) {
  return to_lower(path.extension().string()) == ".h5ad";
}

const StringVector& get_sample_column_names() {
  static const StringVector names{
      "id",   "sample", "sample_id", "sampleid", "sample_name", "orig.ident", "filename",
      "file", "donor",  "donor_id",  "patient",  "patient_id",  "subject",    "subject_id"};
  return names;
}

ObsTable make_obs_table(const std::filesystem::path& file, const hdf5::AnnotationFrame& obs,
                        const StringVector& required_names) {
  ObsColumns columns = read_obs_columns(obs, required_names);
  // A constant last column keeps a row of missing values from being skipped as empty.
  columns.names.emplace_back();
  columns.is_numeric.push_back(false);
  return {format_obs_rows(file, "", columns, obs.get_row_count(), "x\n"),
          {.separator = '\t', .columns = columns.names, .is_numeric = columns.is_numeric}};
}

Source make_obs_source(const std::filesystem::path& file) {
  const hdf5::AnnotationFrame obs(hdf5::Group::open(file), "obs");
  const ObsColumns columns = read_obs_columns(obs, get_sample_column_names());
  std::string header;
  for (const std::string& name : columns.names) header += quote_obs_cell(name) + '\t';
  return format_obs_rows(file, header + '\n', columns, obs.get_row_count(), "\n");
}

}  // namespace ballast
