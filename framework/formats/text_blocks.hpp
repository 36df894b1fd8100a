#pragma once

#include <ballast/formats/source.hpp>

#include <functional>
#include <map>
#include <span>

// An index of a large text file, so that no rank reads all of it. The file is divided into blocks
// of whole lines, and each rank summarises a part of them. From the summaries of all parts, a
// reader lists the items, and selects the blocks that hold those it needs.
namespace ballast {

struct TextBlock {
  TextSlice slice;
  size_t line_count = 0;
  size_t first_record = 0;  ///< the sum of `record_count` over the preceding blocks
  size_t record_count = 0;
  /// The format's summary of the block.
  std::vector<size_t> numbers;
  std::string text;
};

/// One of `count` equal parts of a scan.
struct ScanPart {
  size_t index = 0;
  size_t count = 1;
};

/// Sets the counts and the summary of `block`, which `source` reads with line numbers from 1.
/// Returns false or throws an InputError if the file must be read sequentially instead.
using BlockScanner = std::function<bool(const Source& source, TextBlock& block)>;

/// Returns the serialised blocks of `part` of `source`. The result is empty if the file is small,
/// compressed or not UTF-8, or if `scan_block` fails. Results for several files may be
/// concatenated.
std::string scan_text_blocks(const Source& source, ScanPart part, const BlockScanner& scan_block);

/// The blocks of each file that every part has scanned.
using TextBlockIndex = std::map<std::filesystem::path, std::vector<TextBlock>>;

TextBlockIndex merge_text_scans(std::span<const std::string> part_scans);

/// Consecutive blocks of a file.
struct RecordSlice {
  Source source;
  size_t first_record = 0;
  size_t record_count = 0;
};

/// Returns the maximal runs of the `blocks` of `source` whose indices satisfy `is_selected`.
std::vector<RecordSlice> select_text_blocks(const Source& source, std::span<const TextBlock> blocks,
                                            const std::function<bool(size_t index)>& is_selected);

/// Opens `slice` of the uncompressed `file`.
std::unique_ptr<BlockStream> open_slice_stream(const std::filesystem::path& file, TextSlice slice);

}  // namespace ballast
