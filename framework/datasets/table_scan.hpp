#pragma once

#include <ballast/datasets/item_metadata_builder.hpp>
#include <ballast/formats/text_blocks.hpp>

// Summarises each block of a point table by the few rows that determine its items' metadata: the
// first row of each run of rows with equal key cells, and the first row that shows another column
// to vary within a run.
namespace ballast {

/// Scans `part` of the rows of `source` that match `filter`; see `scan_text_blocks`.
std::string scan_table_blocks(const Source& source, const CsvLayout& layout,
                              const RowFilter& filter, std::span<const size_t> key_columns,
                              ScanPart part);

/// Loads each row of the summaries of `blocks` into `row`, and calls `visit` with the index of its
/// block and the number of following rows that it represents.
void visit_summary_rows(std::span<const TextBlock> blocks, CsvReader& row,
                        const std::function<void(size_t block_index, size_t repeat_count)>& visit);

}  // namespace ballast
