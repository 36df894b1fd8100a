#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/anndata_obs.hpp>
#include <ballast/datasets/file_list.hpp>
#include <ballast/datasets/infer_columns.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/formats/data_file.hpp>
#include <ballast/formats/diagrams.hpp>

#include <algorithm>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// In order of preference.
const StringVector id_names{"id",       "item", "bag",     "cloud",  "sample",
                            "molecule", "name", "subject", "patient"};
const StringVector label_names{"label",  "class",   "target",   "diagnosis", "condition",
                               "status", "outcome", "category", "labels"};

// A column that may be the id, label or split. Values are dictionary-encoded in order of first
// appearance.
struct CandidateColumn {
  size_t column;
  std::string name;  // as written in the config
  std::unordered_map<std::string, std::uint32_t> codes;
  std::vector<std::uint32_t> row_codes;
  size_t change_count = 0;  // between consecutive rows

  [[nodiscard]] size_t count_distinct() const { return codes.size() - codes.count(""); }

  [[nodiscard]] bool is_split() const {
    return count_distinct() > 0 && std::ranges::all_of(codes, [](const auto& entry) {
             return parse_split(entry.first).has_value();
           });
  }

  [[nodiscard]] bool is_constant_within(const CandidateColumn& id_column) const {
    std::vector<std::uint32_t> code_by_item;
    for (size_t row = 0; row < row_codes.size(); ++row) {
      if (id_column.row_codes[row] == code_by_item.size()) code_by_item.push_back(row_codes[row]);
      if (code_by_item[id_column.row_codes[row]] != row_codes[row]) return false;
    }
    return true;
  }
};

bool contains_name(const StringVector& names, const std::string& name) {
  return std::ranges::contains(names, to_lower(name));
}

// Unless `includes_all`, candidates are non-numeric, have a conventional name, or are among the
// first three or last two columns.
std::vector<CandidateColumn> find_candidate_columns(CsvReader& table, bool includes_all = false) {
  const size_t column_count = table.get_columns().size();
  std::vector<CandidateColumn> candidates;
  for (size_t column = 0; column < column_count; ++column) {
    const std::string& name = table.get_columns()[column];
    if (includes_all || column < 3 || column + 2 >= column_count ||
        !table.get_layout().is_numeric[column] || contains_name(id_names, name) ||
        contains_name(label_names, name)) {
      candidates.push_back({column, table.get_label(column)});
    }
  }
  while (table.next_row()) {
    std::erase_if(candidates, [&](CandidateColumn& candidate) {
      const std::string_view cell = table.get_cell(candidate.column);
      if (is_non_integer(cell, table.get_layout().decimal_mark) &&
          !contains_name(label_names, candidate.name))
        return true;
      const auto next_code = checked_cast<std::uint32_t>(candidate.codes.size());
      const auto code = candidate.codes.try_emplace(normalise_label(cell), next_code).first->second;
      if (!candidate.row_codes.empty() && candidate.row_codes.back() != code)
        ++candidate.change_count;
      candidate.row_codes.push_back(code);
      return false;
    });
  }
  return candidates;
}

// Removes and returns the candidate whose name comes first in `preferred_names`; otherwise the one
// with the highest `score`, if that is positive.
template <class Score>
std::optional<CandidateColumn> extract_best_candidate(std::vector<CandidateColumn>& candidates,
                                                      const StringVector& preferred_names,
                                                      Score score) {
  const auto compute_priority = [&](const CandidateColumn& candidate) {
    return std::pair(
        preferred_names.end() - std::ranges::find(preferred_names, to_lower(candidate.name)),
        static_cast<double>(score(candidate)));
  };
  const auto best = std::ranges::max_element(candidates, {}, compute_priority);
  if (best == candidates.end() ||
      (compute_priority(*best).first == 0 && compute_priority(*best).second <= 0))
    return std::nullopt;
  CandidateColumn extracted = std::move(*best);
  candidates.erase(best);
  return extracted;
}

void set_role(ConfigNode& config, const char* role, const std::optional<CandidateColumn>& column,
              const CsvReader& table) {
  if (!column) return;
  table.check_column_name(column->column);
  config.set(role, ConfigNode::from_scalar(column->name));
}

bool is_existing_file(const Source& list, std::string name) {
  std::ranges::replace(name, '\\', '/');
  const auto stored_path = find_plain_or_compressed(list.file.parent_path() / name);
  return stored_path && fs::is_regular_file(*stored_path);
}

// A column of a file list, with the directory and extension that turn its values into paths.
struct FileColumn {
  size_t column;
  std::string directory;
  std::string extension;

  [[nodiscard]] bool resolves_to_file(const Source& list, const std::string& value) const {
    return !value.empty() && is_existing_file(list, directory + value + extension);
  }

  [[nodiscard]] std::string format_template(const std::string& name) const {
    return directory.empty() && extension.empty() ? name : directory + "{" + name + "}" + extension;
  }
};

// Finds a column of sample names whose files are in the directory of `list` or in a subdirectory.
std::optional<FileColumn> find_sample_name_column(const Source& list, const StringVector& first_row,
                                                  const StringVector& second_row) {
  StringVector directories{""};
  std::error_code ignored_error;
  for (const auto& entry : fs::directory_iterator(list.file.parent_path(), ignored_error)) {
    if (entry.is_directory(ignored_error))
      directories.push_back(entry.path().filename().string() + "/");
  }
  std::ranges::sort(directories);
  constexpr size_t max_searched_columns = 16;
  for (size_t column = 0; column < std::min(second_row.size(), max_searched_columns); ++column) {
    if (first_row[column] == second_row[column])
      continue;  // repeated, like the ids of a point table
    for (const std::string& directory : directories) {
      for (const char* extension : {"", ".fcs", ".FCS", ".lmd", ".LMD", ".npy", ".npz", ".pers",
                                    ".off", ".csv", ".txt", ".png", ".tif", ".tiff"}) {
        FileColumn file_column{column, directory, extension};
        if (file_column.resolves_to_file(list, first_row[column]) &&
            file_column.resolves_to_file(list, second_row[column]))
          return file_column;
      }
    }
  }
  return std::nullopt;
}

// Returns the first column whose first values refer to existing files, or else the column named
// `file`.
std::optional<FileColumn> find_file_column(const Source& source) {
  CsvReader table(source, CsvOptions{});
  const auto read_next_row = [&] {
    StringVector row;
    if (!table.next_row()) return row;
    for (size_t column = 0; column < table.get_columns().size(); ++column)
      row.push_back(unescape_quotes(table.get_cell(column)));
    return row;
  };
  const StringVector first_row = read_next_row();
  for (size_t column = 0; column < table.get_columns().size(); ++column) {
    if (is_existing_file(source, (first_row.empty() ? table.get_columns() : first_row)[column]))
      return FileColumn{column};
  }
  if (auto sample_column = find_sample_name_column(source, first_row, read_next_row()))
    return sample_column;
  const auto named_column = find_column(table.get_columns(), "file");
  return named_column ? std::optional(FileColumn{*named_column}) : std::nullopt;
}

// Returns the last column with non-integer values that is constant within each item and varies
// between items.
std::optional<size_t> find_target_column(CsvReader table,
                                         const std::optional<CandidateColumn>& id_column) {
  struct Target {
    size_t column;
    StringVector values;  // indexed by item
  };
  std::vector<Target> targets;
  for (size_t column = 0; column < table.get_columns().size(); ++column) {
    if (table.get_layout().is_numeric[column] && (!id_column || id_column->column != column))
      targets.push_back({column});
  }
  // If every item has one point, every coordinate would qualify.
  if (id_column && id_column->count_distinct() == id_column->row_codes.size()) return std::nullopt;
  for (size_t row = 0; !targets.empty() && table.next_row(); ++row) {
    const size_t item_index = id_column ? id_column->row_codes[row] : row;
    std::erase_if(targets, [&](Target& target) {
      if (item_index == target.values.size())
        target.values.emplace_back(table.get_cell(target.column));
      return target.values[item_index] != table.get_cell(target.column);
    });
  }
  std::erase_if(targets, [&](const Target& target) {
    return std::ranges::adjacent_find(target.values, std::not_equal_to()) == target.values.end() ||
           std::ranges::none_of(target.values, [&](const std::string& value) {
             return is_non_integer(value, table.get_layout().decimal_mark);
           });
  });
  return targets.empty() ? std::nullopt : std::optional(targets.back().column);
}

// Returns the numeric columns without a role that are missing in at least 10% of the rows, or in
// all rows of an item. The table reader reports sparser missing values as errors.
std::vector<AmbiguousColumnsError::Column> find_incomplete_columns(
    CsvReader table, const ConfigNode& config, const CandidateColumn& id_column) {
  std::vector<bool> is_candidate = table.get_layout().is_numeric;
  for (const char* role : {"id", "label", "split"}) {
    if (const ConfigNode* name = config.find(role))
      is_candidate[require_column(table.get_columns(), name->as_string())] = false;
  }
  std::vector<size_t> item_sizes(id_column.codes.size());
  std::map<size_t, std::map<size_t, size_t>> missing_counts;  // indexed by column, then item
  for (size_t row = 0; table.next_row(); ++row) {
    ++item_sizes[id_column.row_codes[row]];
    for (size_t column = 0; column < is_candidate.size(); ++column) {
      if (is_candidate[column] && is_missing(table.get_cell(column)))
        ++missing_counts[column][id_column.row_codes[row]];
    }
  }
  std::vector<AmbiguousColumnsError::Column> columns;
  if (has_diagram_columns(table.get_columns())) return columns;
  for (const auto& [column, counts_by_item] : missing_counts) {
    size_t missing_count = 0;
    bool has_empty_item = false;
    for (const auto& [item_index, count] : counts_by_item) {
      missing_count += count;
      has_empty_item |= count > 1 && count == item_sizes[item_index];
    }
    if (has_empty_item || (missing_count > 1 && 10 * missing_count >= id_column.row_codes.size()))
      columns.push_back(
          {table.get_label(column), fmt::format("has no value in {} rows", missing_count)});
  }
  return columns;
}

// Prefers the column that partitions the rows into the most contiguous runs.
size_t score_id_candidate(const CandidateColumn& candidate) {
  const bool has_runs = candidate.change_count < 2 * candidate.count_distinct() &&
                        2 * candidate.count_distinct() <= candidate.row_codes.size();
  return has_runs && !contains_name(label_names, candidate.name) ? candidate.count_distinct() : 0;
}

void infer_label_role(ConfigNode& config, std::vector<CandidateColumn>& candidates,
                      const std::optional<CandidateColumn>& id_column, const Source& source,
                      const CsvOptions& options) {
  const CsvReader table(source, options);
  set_role(config, "label",
           extract_best_candidate(
               candidates, label_names,
               [&](const CandidateColumn& candidate) {
                 const size_t item_count =
                     id_column ? id_column->count_distinct() : candidate.row_codes.size();
                 const bool is_plausible_label =
                     candidate.count_distinct() > 1 && candidate.count_distinct() < item_count &&
                     (!id_column || candidate.is_constant_within(*id_column));
                 return is_plausible_label ? divide_as_double(1, candidate.count_distinct()) : 0;
               }),
           table);
  if (config.find("label") == nullptr) {
    if (const auto target = find_target_column(CsvReader(source, options), id_column))
      set_role(config, "label", CandidateColumn{*target, table.get_label(*target)}, table);
  }
}

}  // namespace

bool has_file_column(const Source& table) { return find_file_column(table).has_value(); }

bool has_id_and_label_columns(const Source& table) {
  const StringVector columns = infer_csv_layout(table, {}).columns;
  return std::ranges::any_of(columns, std::bind_front(contains_name, id_names)) &&
         std::ranges::any_of(columns, std::bind_front(contains_name, label_names));
}

std::vector<AmbiguousColumnsError::Column> infer_column_roles(ConfigNode& config,
                                                              const Source& source) {
  const auto file_column = find_file_column(source);
  // The first row of a headerless file list is non-numeric, so it would be detected as a header.
  CsvOptions options;
  if (file_column && file_column->resolves_to_file(
                         source, infer_csv_layout(source, {}).columns[file_column->column]))
    options.header = false;
  CsvReader table(source, options);
  std::vector<CandidateColumn> candidates = find_candidate_columns(table);
  std::optional<CandidateColumn> id_column;
  config.set("type", ConfigNode::from_scalar(file_column ? "files" : "table"));
  if (file_column) {
    table.check_column_name(file_column->column);
    config.set("file", ConfigNode::from_scalar(
                           file_column->format_template(table.get_label(file_column->column))));
    std::erase_if(candidates, [&](const CandidateColumn& candidate) {
      return candidate.column == file_column->column;
    });
  }
  set_role(config, "split",
           extract_best_candidate(candidates, {}, std::mem_fn(&CandidateColumn::is_split)), table);
  if (!file_column) {
    id_column = extract_best_candidate(candidates, id_names, score_id_candidate);
    if (!id_column)
      table.throw_file_error(
          "found neither an item id column nor a column of file names; if this file is one item, "
          "pass the directory that contains all items");
    set_role(config, "id", id_column, table);
  }
  infer_label_role(config, candidates, id_column, source, options);
  if (!id_column) return {};
  return find_incomplete_columns(CsvReader(source, options), config, *id_column);
}

void infer_obs_roles(ConfigNode& config, const Source& obs) {
  const CsvOptions options{.header = true, .decimal_mark = '.'};
  CsvReader table(obs, options);
  std::vector<CandidateColumn> candidates = find_candidate_columns(table, /*includes_all=*/true);
  const auto id_column =
      extract_best_candidate(candidates, get_sample_column_names(), score_id_candidate);
  if (!id_column) {
    throw InputError(
        "{}: found no column of sample ids; add one named 'sample', or set `id` in a dataset of "
        "type `anndata`",
        obs.to_string());
  }
  // A column that describes cells, such as their type, has no role whatever its name.
  std::erase_if(candidates, [&id = *id_column](const CandidateColumn& candidate) {
    return !candidate.is_constant_within(id);
  });
  config.set("type", ConfigNode::from_scalar("anndata"));
  set_role(config, "split",
           extract_best_candidate(candidates, {}, std::mem_fn(&CandidateColumn::is_split)), table);
  set_role(config, "id", id_column, table);
  if (const auto disease = std::ranges::find(candidates, "disease", &CandidateColumn::name);
      disease != candidates.end() && disease->count_distinct() > 1) {
    set_role(config, "label", *disease, table);  // the name in the CELLxGENE schema
  } else {
    infer_label_role(config, candidates, id_column, obs, options);
  }
  // These options select the columns of their own names by default.
  for (const char* role : {"label", "group", "split"}) {
    const auto has_role_name = [&](const CandidateColumn& c) { return to_lower(c.name) == role; };
    if (config.find(role) == nullptr && find_column(table.get_columns(), role) &&
        std::ranges::none_of(candidates, has_role_name))
      config.set(role, ConfigNode{});
  }
}

}  // namespace ballast
