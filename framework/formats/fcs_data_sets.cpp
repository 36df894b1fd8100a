#include <ballast/formats/cells.hpp>
#include <ballast/formats/fcs_data_sets.hpp>

#include <algorithm>
#include <array>
#include <set>

namespace ballast {
namespace {

constexpr size_t max_fcs_bytes = size_t{8} << 30;
constexpr size_t fcs_header_bytes = 58;

bool is_supported_version(std::string_view version) {
  return std::ranges::contains(std::array{"FCS2.0", "FCS3.0", "FCS3.1", "FCS3.2"}, version);
}

}  // namespace

bool FcsFile::has_bytes(size_t byte_count) {
  while (bytes_.size() < byte_count) {
    const std::string_view block = byte_count > max_fcs_bytes ? "" : reader_.read_block();
    if (block.empty()) return false;
    bytes_ += block;
  }
  return true;
}

std::string_view FcsFile::get_bytes(size_t first, size_t byte_count,
                                    std::string_view section_name) {
  if (first + byte_count > max_fcs_bytes)
    throw InputError("{} ends past the maximum offset of 8 GiB", section_name);
  if (!has_bytes(first + byte_count))
    throw InputError("the file is truncated: it ends at byte {}, in {}", bytes_.size(),
                     section_name);
  return std::string_view(bytes_).substr(first, byte_count);
}

std::string_view FcsFile::get_segment(size_t first, size_t last, std::string_view section_name) {
  if (last < first) throw InputError("{} ends before it begins", section_name);
  return get_bytes(first, last - first + 1, section_name);
}

size_t FcsFile::read_header_offset(size_t position) {
  const std::string_view cell = trim(get_bytes(position, 8, "the header"));
  if (cell.find_first_not_of("0123456789") != std::string_view::npos)
    throw InputError("expected an offset in the header, found {}", quote_text(cell));
  return static_cast<size_t>(parse_double(cell).value_or(0));
}

FcsDataSet FcsFile::read_data_set(size_t offset) {
  FcsDataSet data_set{offset, std::string(get_bytes(offset, 6, "the header"))};
  if (!is_supported_version(data_set.version))
    throw InputError("not a file of FCS 2.0 to 3.2: it begins with {}",
                     quote_text(data_set.version));
  const size_t text_first = read_header_offset(offset + 10);
  const size_t text_last = read_header_offset(offset + 18);
  data_set.data_first_byte = read_header_offset(offset + 26);
  data_set.data_last_byte = read_header_offset(offset + 34);

  FcsKeywords& keywords = data_set.keywords;
  const std::string_view primary_text =
      get_segment(offset + text_first, offset + text_last, "the TEXT segment");
  keywords.add(primary_text);
  const char delimiter = primary_text.front();
  const size_t first = keywords.get_count("$BEGINSTEXT", 0);
  const size_t last = keywords.get_count("$ENDSTEXT", 0);
  if (first > 0 && last > first) {
    // Some instruments store their settings in this segment, in a proprietary format.
    const std::string_view text =
        get_segment(offset + first, offset + last, "the supplemental TEXT segment");
    if (text.front() == delimiter) keywords.add(text);
  }
  return data_set;
}

std::optional<FcsDataSet> FcsFile::read_next_data_set(const FcsDataSet& data_set) {
  const size_t offset = data_set.offset + data_set.keywords.get_count("$NEXTDATA", 0);
  if (offset == data_set.offset || !has_bytes(offset + fcs_header_bytes) ||
      !is_supported_version(get_bytes(offset, 6, "the header")))
    return std::nullopt;
  return read_data_set(offset);
}

// The header and the TEXT segment both specify the DATA offsets, and either pair may be wrong. The
// header's are 0 or 99999999 in a large file, and the last offset is often too large by one.
std::string_view FcsFile::read_data(const FcsDataSet& data_set, size_t event_bytes) {
  const FcsKeywords& keywords = data_set.keywords;
  const std::array first_offsets{data_set.data_first_byte, keywords.get_count("$BEGINDATA", 0)};
  const std::array last_offsets{data_set.data_last_byte, keywords.get_count("$ENDDATA", 0)};
  const auto count_bytes = [&](size_t pair_index) {
    return first_offsets[pair_index] == 0 || last_offsets[pair_index] < first_offsets[pair_index]
               ? 0
               : last_offsets[pair_index] - first_offsets[pair_index] + 1;
  };
  const size_t capacity =
      count_bytes(first_offsets[0] == 0 || last_offsets[0] == 0 ? 1 : 0) / event_bytes;
  const size_t event_count = keywords.get_count("$TOT", capacity);
  const size_t expected_bytes = std::min(event_count, max_fcs_bytes) * event_bytes;

  // Prefer an offset pair that spans exactly $TOT events. Otherwise accept a first offset whose
  // last offset is unknown, or from which $TOT events end exactly at the end of the file.
  std::set<size_t> candidate_offsets;
  for (const size_t pair_index : {0, 1}) {
    const size_t segment_bytes = count_bytes(pair_index);
    const bool matches_event_count =
        segment_bytes / event_bytes == event_count || segment_bytes == expected_bytes + 1;
    if (matches_event_count && (first_offsets[pair_index] > 0 || expected_bytes == 0))
      candidate_offsets.insert(first_offsets[pair_index]);
  }
  for (size_t pair_index = 0; pair_index < 2 && candidate_offsets.empty(); ++pair_index) {
    const size_t end = data_set.offset + first_offsets[pair_index] + expected_bytes;
    const bool is_end_unknown =
        count_bytes(pair_index) <= 1 || last_offsets[pair_index] == 99'999'999;
    const bool ends_at_eof = has_bytes(end) && !has_bytes(end + 1);
    if (first_offsets[pair_index] > 0 && (is_end_unknown || ends_at_eof))
      candidate_offsets.insert(first_offsets[pair_index]);
  }
  if (candidate_offsets.empty()) {
    throw InputError("$TOT is {} events, but the size of the DATA segment corresponds to {}",
                     event_count, capacity);
  }
  if (expected_bytes == 0) return {};
  if (candidate_offsets.size() > 1 &&
      has_bytes(data_set.offset + *candidate_offsets.rbegin() + expected_bytes)) {
    throw InputError(
        "ambiguous DATA offset: byte {} in the header, but {} in $BEGINDATA, and both are "
        "consistent with $TOT",
        first_offsets[0], first_offsets[1]);
  }
  return get_bytes(data_set.offset + *candidate_offsets.begin(), expected_bytes,
                   "the DATA segment");
}

}  // namespace ballast
