#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

namespace ballast {
namespace {

// Returns `value` in lower case and Unicode's NFKC form, which folds full-width letters and
// no-break spaces, without whitespace or a trailing full stop.
std::string normalise_spelling(const std::string& value) {
  const bool is_ascii = std::ranges::all_of(value, [](unsigned char c) { return c < 0x80; });
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(value.c_str());
  // Null for ASCII, which is unchanged, and for invalid UTF-8.
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
      is_ascii ? nullptr : utf8proc_NFKC(bytes), std::free);
  std::string text = to_lower(folded ? reinterpret_cast<const char*>(folded.get()) : value.c_str());
  std::erase_if(text, is_blank);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

// Rejects values of `field` that differ only in spelling, since a typo would split a subject or
// class in two. Single characters are exempt: `a` and `A` may be distinct classes.
void check_spellings(const std::vector<ItemMetadata>& items, std::string ItemMetadata::* field,
                     const char* role, const CsvReader& table) {
  std::unordered_map<std::string, std::string_view> spellings;
  for (const ItemMetadata& item : items) {
    const std::string& value = item.*field;
    const auto entry = spellings.try_emplace(normalise_spelling(value), value).first;
    if (entry->second == value || entry->first.size() < 2) continue;
    table.throw_file_error(fmt::format(
        "the {}s {} and {} differ only in spelling; use one spelling, or rename one of them", role,
        quote_text(entry->second), quote_text(value)));
  }
}

// Matches names such as `Patient`, `donor_id` and `Subject No.`
bool is_subject_column_name(const std::string& column) {
  const std::string name = normalise_spelling(column);
  for (const std::string_view noun :
       {"subject", "patient", "donor", "participant", "individual", "animal", "mouse"}) {
    if (!name.starts_with(noun)) continue;
    std::string_view suffix = std::string_view(name).substr(noun.size());
    if (suffix.find_first_of("_.-") == 0) suffix.remove_prefix(1);
    return suffix.empty() || suffix == "id" || suffix == "no" || suffix == "number";
  }
  return false;
}

size_t find_covariate_column(const ConfigNode& name, const StringVector& columns,
                             bool is_training) {
  if (!is_training && !find_column(columns, name.as_string()))
    throw make_missing_column_error("covariates", name.as_string());
  // A model stores its covariates by name, and new data may have another column order.
  if (is_number(name.as_string()) && !std::ranges::contains(columns, name.as_string()))
    name.throw_error("a covariate must be a column name, not a position; add a header row");
  return run_with_error_context([&] { return "`covariates` at " + name.location.to_string(); },
                                [&] { return require_column(columns, name.as_string()); });
}

}  // namespace

Option make_column_option(const char* name, const char* help) {
  return {name, accepts::optional(accepts::string()), name, help};
}

std::optional<SplitAssignment> parse_split(std::string_view cell) {
  const std::string lower_case_cell = to_lower(cell);
  if (lower_case_cell == "train" || lower_case_cell == "training") return SplitAssignment::train;
  if (lower_case_cell == "test" || lower_case_cell == "testing") return SplitAssignment::test;
  if (lower_case_cell.empty()) return SplitAssignment::none;
  return std::nullopt;
}

Options make_metadata_options() {
  return {
      make_column_option(
          "label", "column of class labels or regression targets; empty and NA mean unlabelled"),
      make_column_option("group",
                         "column of group (subject) ids; a group is never divided between training "
                         "and test sets; ~ declares the items independent"),
      make_column_option("split", "column with the value train or test, for `given_split`"),
      {"covariates", accepts::optional(accepts::list_of(accepts::string())), "~",
       "names of per-item columns, numeric or categorical, that models take as input and tests "
       "adjust for"},
      {"batch", accepts::optional(accepts::string()), "~",
       "column with each item's site, plate or run; models are tested on a batch that they were "
       "not trained on, and tests permute within batches"},
      {"where", accepts::map_of(accepts::list_of(accepts::string())), "{}",
       "row filter: keeps the rows in which each listed column has one of the listed values"}};
}

std::optional<size_t> find_optional_column(const ConfigNode& option, const StringVector& columns,
                                           const DataContext& context) {
  if (option.is_null()) return std::nullopt;
  if (option.as_string() == option.key || context.training_channels != nullptr) {
    return find_column(columns, option.as_string());
  }
  return run_with_error_context(
      [&] { return fmt::format("`{}` at {}", option.key, option.location.to_string()); },
      [&] { return require_column(columns, option.as_string()); });
}

InputError make_missing_column_error(std::string_view option, std::string_view name) {
  return InputError(
      "there is no column '{}', which the model's `{}` option requires; use the column names of "
      "the training data",
      name, option);
}

RowFilter::RowFilter(const ConfigNode& options, const StringVector& columns,
                     const DataContext& context) {
  for (const ConfigNode& condition : options["where"].children) {
    if (context.training_channels != nullptr && !find_column(columns, condition.key)) {
      if (to_lower(condition.key) == to_lower(options["label"].scalar)) continue;
      throw make_missing_column_error("where", condition.key);
    }
    StringVector& values = allowed_values_[require_column(columns, condition.key)];
    for (const std::string& value : condition.as_strings())
      values.push_back(normalise_label(value));
  }
}

bool RowFilter::matches(CsvReader& row) const {
  return std::ranges::all_of(allowed_values_, [&](const auto& condition) {
    const std::string value =
        normalise_label(row.read_text(condition.first), row.get_layout().decimal_mark);
    return std::ranges::contains(condition.second, value);
  });
}

std::vector<size_t> RowFilter::get_columns() const {
  std::vector<size_t> columns;
  columns.reserve(allowed_values_.size());
  for (const auto& [column, values] : allowed_values_) columns.push_back(column);
  return columns;
}

UngroupedReplicatesError::UngroupedReplicatesError(const std::string& file,
                                                   const std::string& column_name)
    : InputError(
          "{0}: column {1} looks like a subject id: its values repeat, and replicates must not be "
          "divided between folds. Set `id: {1}` to pool each subject's points into one item, "
          "`group: {1}` to keep its items in the same fold, or `group: ~` if the items are "
          "independent",
          file, column_name),
      suggested_column(column_name) {}

UngroupedReplicatesError::UngroupedReplicatesError(const std::filesystem::path& directory)
    : InputError(
          "{0}: this directory looks like a subject: it contains several files of one class, and "
          "replicates must not be divided between folds. Set `id: {1}` to pool each such directory "
          "into one item, `group: {1}` to keep its files in the same fold, or `group: ~` if the "
          "files are independent",
          directory.string(), directory_keyword),
      suggested_column(directory_keyword) {}

ItemMetadataBuilder::ItemMetadataBuilder(const ConfigNode& options, const DataContext& context,
                                         const StringVector& columns,
                                         const std::vector<size_t>& reserved_columns)
    : is_regression_(context.is_regression), is_training_(context.training_channels == nullptr) {
  label_.column = find_optional_column(options["label"], columns, context);
  group_.column = find_optional_column(options["group"], columns, context);
  split_.column = find_optional_column(options["split"], columns, context);
  // With `label: group`, the column named `group` holds the study arms, not the subjects.
  if (group_.column == label_.column) group_.column.reset();
  if (split_.column == label_.column) split_.column.reset();
  // `find_optional_column` would accept the absence of a column that is named `batch`.
  const ConfigNode& batch_option = options["batch"];
  if (is_training_ && batch_option.scalar == batch_option.key)
    require_column(columns, batch_option.scalar);
  batch_.column = find_optional_column(batch_option, columns, context);
  if (batch_.column && batch_.column == label_.column)
    batch_option.throw_error("the label cannot be the batch");
  for (const ConfigNode& name : options["covariates"].children) {
    const size_t column = find_covariate_column(name, columns, is_training_);
    if (column == label_.column || std::ranges::any_of(covariates_, [&](const auto& entry) {
          return entry.second.column == column;
        }))
      name.throw_error(
          fmt::format("column '{}' is already the label or a covariate", name.as_string()));
    covariates_[name.as_string()].column = column;
  }
  if (group_.column || options["group"].is_null() || context.training_channels != nullptr) return;
  const std::vector<size_t> metadata_columns = get_columns();
  for (size_t column = 0; column < columns.size(); ++column) {
    const bool has_role = std::ranges::contains(metadata_columns, column) ||
                          std::ranges::contains(reserved_columns, column);
    if (!has_role) group_candidates_.push_back({column, is_subject_column_name(columns[column])});
  }
}

std::vector<size_t> ItemMetadataBuilder::get_columns() const {
  std::vector<size_t> columns;
  for (const auto& column : {label_.column, group_.column, split_.column, batch_.column}) {
    if (column) columns.push_back(*column);
  }
  for (const auto& [name, covariate] : covariates_) {
    if (covariate.column) columns.push_back(*covariate.column);
  }
  return columns;
}

size_t ItemMetadataBuilder::add_row(CsvReader& row, std::string_view id) {
  const bool is_same_item = !items_.empty() && items_[current_index_].id == id;
  if (!is_same_item) {
    if (id.empty() || id == "NA")
      row.throw_row_error("this row has no id; every row requires an item id");
    current_index_ = index_by_id_.try_emplace(unescape_quotes(id), items_.size()).first->second;
    if (current_index_ == items_.size())
      items_.push_back({.id = row.require_utf8(unescape_quotes(id)), .cost = 0});
  }
  items_[current_index_].cost += 1;
  for (MetadataColumn* field : {&label_, &group_, &split_}) read_field(*field, row, is_same_item);
  if (batch_.column) read_field(batch_, row, is_same_item);
  for (auto& [name, covariate] : covariates_) read_field(covariate, row, is_same_item);
  std::erase_if(group_candidates_, [&](GroupColumnCandidate& candidate) {
    const std::string_view cell = row.get_cell(candidate.column);
    const size_t hash = is_missing(cell) ? 0 : std::hash<std::string_view>()(cell);
    if (current_index_ < candidate.hashes.size()) return candidate.hashes[current_index_] != hash;
    candidate.hashes.push_back(hash);
    return is_non_integer(cell, row.get_layout().decimal_mark);
  });
  return current_index_;
}

void ItemMetadataBuilder::add_repeated_rows(size_t row_count) {
  items_[current_index_].cost += static_cast<double>(row_count);
}

void ItemMetadataBuilder::read_field(MetadataColumn& field, CsvReader& row, bool is_same_item) {
  if (!is_same_item) field.values.resize(items_.size());
  if (!field.column) return;
  const size_t column = *field.column;
  const std::string_view cell = row.get_cell(column);
  if (is_same_item && cell == field.last_cell) return;
  field.last_cell = cell;
  std::string value = normalise_label(is_training_ ? row.read_text(column) : unescape_quotes(cell),
                                      row.get_layout().decimal_mark);
  if (&field == &split_ && !parse_split(value)) {
    row.throw_row_error(
        fmt::format("column {}: expected train or test, found {}; set `split: ~` to ignore it",
                    row.get_label(column), quote_text(cell)));
  }
  std::string& stored_value = field.values[current_index_];
  if (stored_value.empty()) {
    stored_value = std::move(value);
  } else if (!value.empty() && value != stored_value) {
    row.check_column_count();
    row.throw_row_error(fmt::format("column {}: item '{}' has {} here, but {} in an earlier row",
                                    row.get_label(column), items_[current_index_].id,
                                    quote_text(value), quote_text(stored_value)));
  }
}

// A group column has many repeated values, each with a single label. It must have more values than
// there are classes, or it may just recode the label; continuous targets are exempt, since each
// subject may have a distinct one. A column with a subject name qualifies even with several labels
// per value, as before and after a treatment.
bool ItemMetadataBuilder::is_likely_group_column(const GroupColumnCandidate& candidate) const {
  constexpr size_t min_subject_count = 4;
  constexpr size_t min_repeat_count = 3;
  std::unordered_map<size_t, std::string_view> label_by_subject;
  std::set<std::string_view> classes;
  size_t repeat_count = 0;
  for (size_t item_index = 0; item_index < items_.size(); ++item_index) {
    const std::string& label = label_.values[item_index];
    if (label.empty() || candidate.hashes[item_index] == 0) continue;
    classes.insert(label);
    const auto [entry, is_new] = label_by_subject.emplace(candidate.hashes[item_index], label);
    if (entry->second != label && !candidate.has_subject_name) return false;
    if (!is_new) ++repeat_count;
  }
  if (candidate.has_subject_name) return label_by_subject.size() > 1 && repeat_count > 0;
  const bool has_continuous_targets =
      is_regression_ ||
      (std::ranges::all_of(classes, [](std::string_view label) { return is_number(label); }) &&
       std::ranges::any_of(classes,
                           [](std::string_view label) { return is_non_integer(label, '.'); }));
  return label_by_subject.size() >= min_subject_count &&
         (has_continuous_targets || label_by_subject.size() > classes.size()) &&
         repeat_count >= std::max(min_repeat_count, label_by_subject.size() / 10);
}

std::vector<ItemMetadata> ItemMetadataBuilder::finish(const CsvReader& table) && {
  for (const GroupColumnCandidate& candidate : group_candidates_) {
    if (!is_likely_group_column(candidate)) continue;
    throw UngroupedReplicatesError(table.get_file_name(), table.get_label(candidate.column));
  }
  for (size_t item_index = 0; item_index < items_.size(); ++item_index) {
    items_[item_index].label = std::move(label_.values[item_index]);
    items_[item_index].group = std::move(group_.values[item_index]);
    items_[item_index].split =
        parse_split(split_.values[item_index]).value_or(SplitAssignment::none);
    if (batch_.column) items_[item_index].batch = std::move(batch_.values[item_index]);
    for (auto& [name, covariate] : covariates_)
      items_[item_index].covariates[name] = std::move(covariate.values[item_index]);
  }
  if (batch_.column) check_spellings(items_, &ItemMetadata::batch, "batch name", table);
  check_spellings(items_, &ItemMetadata::id, "id", table);
  check_spellings(items_, &ItemMetadata::label, "label", table);
  check_spellings(items_, &ItemMetadata::group, "group", table);
  return std::move(items_);
}

}  // namespace ballast
