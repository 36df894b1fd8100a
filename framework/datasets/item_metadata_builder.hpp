#pragma once

#include <ballast/datasets/datasets.hpp>
#include <ballast/formats/csv.hpp>

#include <unordered_map>

// Row handling shared by point tables and file lists: filtering, and grouping rows into items by
// id.
namespace ballast {

/// Declares the options `label`, `group`, `split`, `covariates`, `batch` and `where`.
Options make_metadata_options();
/// Declares an option that selects a column; its default value is `name`.
Option make_column_option(const char* name, const char* help);

/// Parses `train`, `training`, `test` or `testing`, ignoring case. Returns `SplitAssignment::none`
/// for an empty `cell`, and nullopt for any other value.
std::optional<SplitAssignment> parse_split(std::string_view cell);

/// Returns the index of the column that `option` selects. The column may be missing if `option` is
/// null or has its default value, or in prediction data; otherwise this throws.
std::optional<size_t> find_optional_column(const ConfigNode& option, const StringVector& columns,
                                           const DataContext& context);

/// Returns the error for prediction data that lacks the column `name`, which the model's `option`
/// refers to.
InputError make_missing_column_error(std::string_view option, std::string_view name);

/// Filters rows by the `where` option. Prediction data must have the filter's columns, except the
/// label.
class RowFilter {
 public:
  RowFilter() = default;
  RowFilter(const ConfigNode& options, const StringVector& columns, const DataContext& context);

  bool matches(CsvReader& row) const;
  [[nodiscard]] std::vector<size_t> get_columns() const;

 private:
  std::map<size_t, StringVector> allowed_values_;
};

/// The value of `id` or `group` that selects the subdirectories of each class as subjects.
inline constexpr const char* directory_keyword = "folder";

/// Thrown if the items appear to be replicates of fewer subjects, and neither `id` nor `group`
/// accounts for it.
struct UngroupedReplicatesError : InputError {
  UngroupedReplicatesError(const std::string& file, const std::string& column_name);
  /// Reports a subdirectory of a class that contains several files.
  explicit UngroupedReplicatesError(const std::filesystem::path& directory);

  std::string suggested_column;  ///< the suggested value of `id` or `group`
};

/// Groups rows into items, ordered by the first appearance of each id.
class ItemMetadataBuilder {
 public:
  /// `reserved_columns` lists the columns that already have another role.
  ItemMetadataBuilder(const ConfigNode& options, const DataContext& context,
                      const StringVector& columns, const std::vector<size_t>& reserved_columns);

  /// Returns the indices of the label, group, split, batch and covariate columns.
  [[nodiscard]] std::vector<size_t> get_columns() const;

  /// Adds `row` to the item with `id` and returns the item's index. An item's cost is its row
  /// count.
  size_t add_row(CsvReader& row, std::string_view id);
  /// Adds `row_count` rows whose metadata equals that of the last row.
  void add_repeated_rows(size_t row_count);

  /// Returns the items. Throws UngroupedReplicatesError if an unused column appears to hold subject
  /// ids.
  [[nodiscard]] std::vector<ItemMetadata> finish(const CsvReader& table) &&;

 private:
  struct MetadataColumn {
    std::optional<size_t> column;
    std::string last_cell;
    StringVector values;  // indexed by item
  };
  // An unused column that has been constant within each item so far.
  struct GroupColumnCandidate {
    size_t column;
    bool has_subject_name = false;
    std::vector<size_t> hashes;  // indexed by item
  };

  void read_field(MetadataColumn& field, CsvReader& row, bool is_same_item);
  [[nodiscard]] bool is_likely_group_column(const GroupColumnCandidate& candidate) const;

  MetadataColumn label_, group_, split_, batch_;
  std::map<std::string, MetadataColumn> covariates_;
  std::vector<GroupColumnCandidate> group_candidates_;
  std::vector<ItemMetadata> items_;
  std::unordered_map<std::string, size_t> index_by_id_;
  size_t current_index_ = 0;
  bool is_regression_;
  bool is_training_;
};

}  // namespace ballast
