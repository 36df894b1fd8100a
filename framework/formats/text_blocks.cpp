#include <ballast/core/threads.hpp>
#include <ballast/formats/block_stream.hpp>
#include <ballast/formats/encoding.hpp>
#include <ballast/formats/text_blocks.hpp>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>

namespace ballast {
namespace {

namespace fs = std::filesystem;

constexpr size_t min_text_block_bytes = size_t{1} << 16;
constexpr size_t min_text_block_count = 4;
constexpr size_t max_text_block_count = size_t{1} << 14;

class SliceStream final : public BlockStream {
 public:
  SliceStream(const fs::path& file, TextSlice slice)
      : file_(file), in_(file, std::ios::binary), remaining_bytes_(slice.end - slice.begin) {
    in_.seekg(checked_cast<std::streamoff>(slice.begin));
  }

  std::string_view read_block() override {
    buffer_.resize(std::min(remaining_bytes_, min_text_block_bytes));
    if (!in_.read(buffer_.data(), std::ssize(buffer_)))
      throw InputError("{}: was removed or truncated while it was read", file_.string());
    remaining_bytes_ -= buffer_.size();
    return buffer_;
  }

  [[nodiscard]] bool may_have_checksum() const override { return false; }

 private:
  fs::path file_;
  std::ifstream in_;
  size_t remaining_bytes_;
  std::string buffer_;
};

// Returns the offset of the first line that starts at or after `offset`, or nullopt if that is
// more than `max_distance` bytes later.
std::optional<size_t> find_line_start(std::ifstream& in, size_t offset, size_t file_size,
                                      size_t max_distance) {
  if (offset == 0 || offset >= file_size) return std::min(offset, file_size);
  in.clear();
  in.seekg(checked_cast<std::streamoff>(offset - 1));
  in.ignore(checked_cast<std::streamsize>(max_distance), '\n');
  const auto distance = checked_cast<size_t>(in.gcount());
  if (distance == 0 || distance == max_distance) return std::nullopt;
  return offset - 1 + distance;
}

std::optional<std::vector<TextBlock>> scan_part_blocks(const Source& source, ScanPart part,
                                                       const BlockScanner& scan_block) {
  std::error_code error;
  const size_t file_size = fs::file_size(source.file, error);
  if (error || file_size < min_text_block_count * min_text_block_bytes || !source.member.empty() ||
      !is_default_encoding(source.encoding) || open_file_stream(source.file)->may_have_checksum())
    return std::nullopt;
  const size_t block_bytes = std::max(min_text_block_bytes, file_size / max_text_block_count);
  const size_t block_count = ceil_div(file_size, block_bytes);
  const size_t first_index = block_count * part.index / part.count;
  std::vector<TextBlock> blocks(block_count * (part.index + 1) / part.count - first_index);
  std::ifstream in(source.file, std::ios::binary);
  for (size_t i = 0; i <= blocks.size(); ++i) {
    const auto offset =
        find_line_start(in, (first_index + i) * block_bytes, file_size, block_bytes);
    if (!offset) return std::nullopt;
    if (i < blocks.size()) blocks[i].slice.begin = *offset;
    if (i > 0) blocks[i - 1].slice.end = *offset;
  }
  std::atomic<bool> has_failed = false;
  parallel_for(blocks.size(), [&](size_t i) {
    throw_if_stop_requested();
    if (!has_failed && !scan_block({.file = source.file, .slice = blocks[i].slice}, blocks[i]))
      has_failed = true;
  });
  if (has_failed) return std::nullopt;
  return blocks;
}

void append_scan_number(std::string& scan, size_t number) {
  scan.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_scan_text(std::string& scan, std::string_view text) {
  append_scan_number(scan, text.size());
  scan += text;
}

size_t take_scan_number(std::string_view& scan) {
  size_t number = 0;
  std::memcpy(&number, scan.data(), sizeof number);
  scan.remove_prefix(sizeof number);
  return number;
}

std::string take_scan_text(std::string_view& scan) {
  const size_t size = take_scan_number(scan);
  std::string text(scan.substr(0, size));
  scan.remove_prefix(size);
  return text;
}

// Appends the next block of `scan` to `blocks`.
void take_scan_block(std::string_view& scan, std::vector<TextBlock>& blocks) {
  TextBlock block;
  for (size_t* field :
       {&block.slice.begin, &block.slice.end, &block.line_count, &block.record_count})
    *field = take_scan_number(scan);
  block.numbers.resize(take_scan_number(scan));
  for (size_t& number : block.numbers) number = take_scan_number(scan);
  block.text = take_scan_text(scan);
  if (!blocks.empty()) {
    const TextBlock& previous = blocks.back();
    block.slice.preceding_line_count = previous.slice.preceding_line_count + previous.line_count;
    block.first_record = previous.first_record + previous.record_count;
  }
  blocks.push_back(std::move(block));
}

}  // namespace

std::string scan_text_blocks(const Source& source, ScanPart part, const BlockScanner& scan_block) {
  std::optional<std::vector<TextBlock>> blocks;
  try {
    blocks = scan_part_blocks(source, part, scan_block);
  } catch (const InputError&) {
    return {};  // the sequential reader reports the error, with its line number
  }
  if (!blocks) return {};
  std::string scan;
  append_scan_text(scan, source.file.native());
  append_scan_number(scan, blocks->size());
  for (const TextBlock& block : *blocks) {
    for (const size_t field : {block.slice.begin, block.slice.end, block.line_count,
                               block.record_count, block.numbers.size()})
      append_scan_number(scan, field);
    for (const size_t number : block.numbers) append_scan_number(scan, number);
    append_scan_text(scan, block.text);
  }
  return scan;
}

TextBlockIndex merge_text_scans(std::span<const std::string> part_scans) {
  TextBlockIndex index;
  std::map<fs::path, size_t> part_counts;
  for (std::string_view scan : part_scans) {
    while (!scan.empty()) {
      const fs::path file = take_scan_text(scan);
      ++part_counts[file];
      std::vector<TextBlock>& blocks = index[file];
      for (size_t count = take_scan_number(scan); count > 0; --count) take_scan_block(scan, blocks);
    }
  }
  std::erase_if(index,
                [&](const auto& entry) { return part_counts[entry.first] < part_scans.size(); });
  return index;
}

std::vector<RecordSlice> select_text_blocks(const Source& source, std::span<const TextBlock> blocks,
                                            const std::function<bool(size_t)>& is_selected) {
  std::vector<RecordSlice> slices;
  for (size_t first = 0; first < blocks.size(); ++first) {
    if (!is_selected(first)) continue;
    size_t last = first;
    while (last + 1 < blocks.size() && is_selected(last + 1)) ++last;
    TextSlice slice = blocks[first].slice;
    slice.end = blocks[last].slice.end;
    const size_t first_record = blocks[first].first_record;
    slices.push_back({{.file = source.file, .slice = slice},
                      first_record,
                      blocks[last].first_record + blocks[last].record_count - first_record});
    first = last + 1;
  }
  return slices;
}

std::unique_ptr<BlockStream> open_slice_stream(const fs::path& file, TextSlice slice) {
  return std::make_unique<SliceStream>(file, slice);
}

}  // namespace ballast
