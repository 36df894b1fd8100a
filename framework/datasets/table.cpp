#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/auxiliary_columns.hpp>
#include <ballast/datasets/confounding_columns.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/datasets/table_scan.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/file_format.hpp>
#include <ballast/formats/unused_columns.hpp>

#include <sys/mman.h>

#include <set>

namespace ballast {
namespace {

// Prefaulting all pages in one call halves the cost of the page faults. `madvise` is only a hint.
void reserve_and_prefault(DoubleVector& values, size_t count) {
  values.reserve(count);
#ifdef MADV_POPULATE_WRITE
  constexpr size_t page_size = 4096;
  void* start = values.data();
  size_t byte_count = count * sizeof(double);
  if (std::align(page_size, 4 * page_size, start, byte_count) != nullptr)
    madvise(start, byte_count, MADV_POPULATE_WRITE);
#endif
}

// Reads a point table in two passes. The first lists the items; the second, on each rank, parses
// the coordinates of the requested items.
class PointTable {
 public:
  PointTable(const ConfigNode& options, const DataContext& context)
      : source_(make_text_source(locate_data(options, context), options["encoding"])),
        layout_(detect_layout(source_, options)),
        options_(parse_array_options(options, context)),
        kind_(options_.kind.value_or(has_diagram_columns(layout_.columns) ? Kind::diagram
                                                                          : Kind::cloud)) {
    if (!is_measure(kind_))
      options["kind"].throw_error(
          "a table supports the kinds cloud, series and diagram; for others use `type: files`");
    metadata_builder_ = std::make_unique<ItemMetadataBuilder>(
        run_with_source_context(source_, [&] { return assign_columns(options, context); }));
  }

  [[nodiscard]] std::string scan_part(ScanPart part) const {
    if (!id_column_) return {};
    std::vector<size_t> key_columns = metadata_builder_->get_columns();
    key_columns.push_back(*id_column_);
    if (has_dimension_column()) key_columns.push_back(selection_.coordinates[0]);
    return scan_table_blocks(source_, layout_, filter_, key_columns, part);
  }

  // The first pass. It reads the summaries of the blocks instead of the file, if there are any.
  void list_items(const ConfigNode& options, const DataContext& context) {
    blocks_ = std::move(merge_text_scans(context.part_scans)[source_.file]);
    const std::unique_ptr<ItemMetadataBuilder> metadata_builder = std::move(metadata_builder_);
    CsvReader row(source_, layout_);
    row.select_columns(selection_);
    UnusedColumns unused(layout_, selection_, kind_, options_, reserved_columns_);
    std::vector<size_t> used_columns = reserved_columns_;
    used_columns.append_range(selection_.coordinates);
    if (selection_.weight) used_columns.push_back(*selection_.weight);
    ConfounderScreen confounders(layout_.columns.size(), used_columns);
    const std::string& id_name = options["id"].as_string();
    size_t last_item_index = 0;
    const auto add_row = [&] {
      check_single_item(row, id_name);
      last_item_index = metadata_builder->add_row(row, get_item_id(row));
      unused.add_row(row, last_item_index);
      confounders.add_row(row, last_item_index);
    };
    visit_summary_rows(blocks_, row, [&](size_t block_index, size_t repeat_count) {
      add_row();
      metadata_builder->add_repeated_rows(repeat_count);
      item_blocks_.emplace_back(last_item_index, block_index);
    });
    while (blocks_.empty() && row.next_row()) {
      if (!filter_.matches(row)) {
        row.skip_matching_rows();
        continue;
      }
      add_row();
      metadata_builder->add_repeated_rows(row.skip_matching_rows());
    }
    items = std::move(*metadata_builder).finish(row);
    warnings = confounders.list_warnings(items, row);
    unused.check_constant(row);
    unused_columns = unused.get_labels();
    if (items.empty() && !id_column_ && row.get_line_number() == 0) {
      items.push_back({.id = source_name_, .cost = 0});
    } else if (items.empty()) {
      row.throw_file_error(filter_.get_columns().empty() ? "has no rows of points"
                                                         : "has no row that matches `where`");
    }
    if (items[last_item_index].cost == 1 &&
        to_lower(items[last_item_index].id).starts_with("total")) {
      row.throw_row_error(
          fmt::format("'{}' looks like a row of totals; remove it", items[last_item_index].id));
    }
  }

  [[nodiscard]] const Source& get_source() const { return source_; }
  [[nodiscard]] StringVector get_coordinate_labels() const {
    return get_column_labels(layout_.columns, selection_);
  }

  [[nodiscard]] Channels infer_channels(const DataContext& context) const {
    if (kind_ != Kind::diagram) return {{get_default_channel_name(kind_), kind_, selection_.axes}};
    if (!has_dimension_column())
      return {make_imported_diagram_channel(default_diagram_name, options_)};
    std::set<std::string> names;
    CsvReader row(source_, layout_);
    const auto add_dimension = [&] {
      const std::string dimension =
          normalise_label(row.get_cell(selection_.coordinates[0]), layout_.decimal_mark);
      if (!is_homology_dimension(parse_double(dimension).value_or(-1)))
        row.throw_row_error("expected a dimension, found " + quote_text(dimension));
      names.insert("H" + dimension);
    };
    visit_summary_rows(blocks_, row, [&](size_t, size_t) { add_dimension(); });
    while (blocks_.empty() && row.next_row()) {
      if (filter_.matches(row)) add_dimension();
    }
    // Include the model's homology dimensions, which may have no bars in a small prediction set.
    for (const Channel& training_channel :
         context.training_channels != nullptr ? *context.training_channels : Channels{}) {
      if (training_channel.name != default_diagram_name) names.insert(training_channel.name);
    }
    Channels channels;
    for (const std::string& name : names)
      channels.push_back(make_imported_diagram_channel(name, options_));
    return channels;
  }

  [[nodiscard]] std::vector<Item> read_items(std::span<const size_t> requested_indices,
                                             const Channels& channels) const {
    std::vector<Item> loaded_items;
    for (Measure& rows : read_rows(requested_indices)) {
      if (kind_ != Kind::diagram) {
        loaded_items.push_back(make_item(channels[0].name, std::move(rows)));
        continue;
      }
      const std::string& id = items[requested_indices[loaded_items.size()]].id;
      Item& item = loaded_items.emplace_back(run_with_error_context(
          [&] { return fmt::format("{}: item '{}'", source_.to_string(), id); },
          [&] { return make_diagram_contents(rows, options_).item; }));
      for (const Channel& channel : channels) item.channels.try_emplace(channel.name, Measure{2});
    }
    return loaded_items;
  }

  // Scans the first rows to find the columns that vary within an item.
  [[nodiscard]] InputSchema infer_schema() const {
    constexpr size_t max_scanned_rows = 256;
    const StringVector& columns = layout_.columns;
    std::vector<bool> varies(columns.size());
    std::unordered_map<std::string, std::vector<size_t>> first_row_hashes;
    CsvReader row(source_, layout_);
    for (size_t scanned_row_count = 0; scanned_row_count < max_scanned_rows && row.next_row();) {
      if (!filter_.matches(row)) continue;
      ++scanned_row_count;
      std::vector<size_t>& hashes = first_row_hashes[std::string(get_item_id(row))];
      for (size_t column = 0; column < columns.size(); ++column) {
        const size_t hash = std::hash<std::string_view>()(row.get_cell(column));
        if (column == hashes.size()) hashes.push_back(hash);
        if (hash != hashes[column]) varies[column] = true;
      }
    }
    InputSchema schema{.columns = columns};
    for (size_t column = 0; column < columns.size(); ++column) {
      if (varies[column]) schema.point_columns.push_back(columns[column]);
    }
    return schema;
  }

  std::vector<ItemMetadata> items;
  StringVector unused_columns;
  StringVector warnings;

 private:
  [[nodiscard]] bool has_dimension_column() const {
    return kind_ == Kind::diagram && selection_.axes.size() != 2;
  }

  // Returns the parts of the file that have a row of the items with the sorted `requested_indices`.
  [[nodiscard]] std::vector<RecordSlice> select_slices(
      std::span<const size_t> requested_indices) const {
    if (blocks_.empty()) return {{source_}};
    std::vector<bool> is_selected(blocks_.size());
    for (const auto& [item_index, block_index] : item_blocks_) {
      if (std::ranges::binary_search(requested_indices, item_index))
        is_selected[block_index] = true;
    }
    return select_text_blocks(source_, blocks_, [&](size_t b) -> bool { return is_selected[b]; });
  }

  [[nodiscard]] std::vector<Measure> read_rows(std::span<const size_t> requested_indices) const {
    std::vector<Measure> measures(requested_indices.size(), Measure{selection_.axes.size()});
    std::unordered_map<std::string, Measure*> measure_by_id;
    size_t remaining_row_count = 0;
    for (size_t i = 0; i < requested_indices.size(); ++i) {
      const auto row_count = static_cast<size_t>(items[requested_indices[i]].cost);
      remaining_row_count += row_count;
      reserve_and_prefault(measures[i].coordinates, row_count * selection_.axes.size());
      reserve_and_prefault(measures[i].weights, row_count);
      measure_by_id[items[requested_indices[i]].id] = &measures[i];
    }
    std::string id;
    Measure* measure = nullptr;
    for (const RecordSlice& slice : select_slices(requested_indices)) {
      CsvReader row(slice.source, layout_);
      row.select_columns(selection_, kind_ == Kind::diagram);
      while (remaining_row_count > 0 && row.next_row()) {
        const bool matches_filter = filter_.matches(row);
        if (matches_filter && get_item_id(row) != id) {
          id = get_item_id(row);
          const auto entry = measure_by_id.find(unescape_quotes(id));
          measure = entry == measure_by_id.end() ? nullptr : entry->second;
        }
        if (matches_filter && measure != nullptr) {
          const size_t old_size = measure->size();
          row.add_point(*measure);
          row.add_matching_rows(*measure);
          remaining_row_count -= measure->size() - old_size;
        } else {
          row.skip_matching_rows();
        }
      }
    }
    return measures;
  }

  static CsvLayout detect_layout(const Source& source, const ConfigNode& options) {
    check_is_table(source);
    CsvOptions csv = parse_csv_options(options);
    csv.expected_names = {options["id"].as_string(), options["label"].scalar};
    CsvLayout layout = infer_csv_layout(source, csv);
    if (layout.columns.empty()) throw InputError("{}: is empty", source.to_string());
    return layout;
  }

  ItemMetadataBuilder assign_columns(const ConfigNode& options, const DataContext& context) {
    const StringVector& columns = layout_.columns;
    id_column_ = find_optional_column(options["id"], columns, context);
    if (!id_column_ && context.training_channels == nullptr)
      id_column_ = require_column(columns, options["id"].as_string());
    // Without an id column, the file may be a single item whose points are already filtered.
    ConfigNode lenient_options = options;
    std::erase_if(lenient_options.find("where")->children, [&](const ConfigNode& condition) {
      return !find_column(columns, condition.key);
    });
    filter_ = RowFilter(id_column_ ? options : lenient_options, columns, context);
    const ColumnOptions& column_options = options_.columns;

    std::vector<size_t> reserved_columns = filter_.get_columns();
    if (id_column_) reserved_columns.push_back(*id_column_);
    for (const std::string& name : column_options.coordinates)
      reserved_columns.push_back(require_column(columns, name));
    ItemMetadataBuilder metadata_builder(options, context, columns, reserved_columns);
    std::vector<bool> is_coordinate_candidate = layout_.is_numeric;
    for (const size_t column : reserved_columns) is_coordinate_candidate[column] = false;
    for (const size_t column : metadata_builder.get_columns())
      is_coordinate_candidate[column] = false;
    selection_ = select_columns_by_kind(kind_, columns, is_coordinate_candidate, column_options);
    reserved_columns_ = std::move(reserved_columns);
    reserved_columns_.append_range(metadata_builder.get_columns());
    if (id_column_) return metadata_builder;

    // However, an unused column may be the `id` or `where` column under another name.
    const StringVector point_columns = InputSchema::from_context(context).point_columns;
    for (const size_t column : find_unused_columns(columns, selection_, {}, reserved_columns_)) {
      const std::string& name = columns[column];
      if (name.empty() || !find_column(column_options.ignore, name))
        filter_ = RowFilter(options, columns, context);
      if (name.empty() || !find_column(point_columns, name))
        candidate_id_columns_[column] = std::nullopt;
    }
    return metadata_builder;
  }

  void check_single_item(CsvReader& row, const std::string& id_name) {
    for (auto& [column, first_value] : candidate_id_columns_) {
      if (!first_value) first_value = row.get_cell(column);
      if (*first_value == row.get_cell(column)) continue;
      row.throw_row_error(
          fmt::format("there is no column '{0}', which the model's `id` option requires, and "
                      "column {1} varies; rename it to '{0}' if it identifies items, or remove it "
                      "if the table is one item",
                      id_name, row.get_label(column)));
    }
  }

  // A prediction table without an id column is a single item, named after the file.
  std::string_view get_item_id(CsvReader& row) const {
    return id_column_ ? row.get_cell(*id_column_) : source_name_;
  }

  Source source_;
  std::string source_name_ = source_.get_name();
  CsvLayout layout_;
  FileOptions options_;
  Kind kind_;
  std::optional<size_t> id_column_;
  RowFilter filter_;
  ColumnSelection selection_;
  std::vector<size_t> reserved_columns_;                   // the columns that have a role
  std::unique_ptr<ItemMetadataBuilder> metadata_builder_;  // until `list_items`
  std::vector<TextBlock> blocks_;                          // empty if the file is read sequentially
  std::vector<std::pair<size_t, size_t>> item_blocks_;     // an item, and a block with rows of it
  // For a table without ids: the first value of each unused column, except those that also varied
  // within the training items.
  std::map<size_t, std::optional<std::string>> candidate_id_columns_;
};

Dataset make_table_dataset(const ConfigNode& options, const DataContext& context) {
  const auto table = std::make_shared<PointTable>(options, context);
  table->list_items(options, context);
  const Channels channels = table->infer_channels(context);
  Dataset dataset{table->items,
                  channels,
                  {table->get_source().file},
                  [=](std::span<const size_t> requested_indices) {
                    return make_item_loader(requested_indices,
                                            table->read_items(requested_indices, channels));
                  },
                  table->infer_schema().to_tree(),
                  describe_unused_columns(table->unused_columns),
                  table->warnings};
  if (needs_auxiliary_column_check(options, context)) {
    check_no_auxiliary_columns(dataset, {{channels.front().name, table->get_coordinate_labels()}},
                               table->get_source().to_string());
  }
  return dataset;
}

}  // namespace

std::string scan_table_part(const ConfigNode& options, const DataContext& context, ScanPart part) {
  return PointTable(options, context).scan_part(part);
}

DatasetType make_table_type() {
  const Options id_option{{"id", accepts::string(), "id", "column with the item id of each point"}};
  return {{"table", "One CSV file with a row for each point of a cloud, a series or a diagram.",
           concatenate_options({make_path_options("path of the table, optionally compressed"),
                                id_option, make_metadata_options(), make_kind_options(),
                                make_column_options(), make_csv_options()})},
          make_table_dataset};
}

}  // namespace ballast
