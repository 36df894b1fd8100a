#pragma once

#include <ballast/formats/fcs_keywords.hpp>
#include <ballast/formats/source.hpp>

namespace ballast {

/// The keywords of one data set of an FCS file, and the offsets in its header.
struct FcsDataSet {
  size_t offset = 0;  ///< in the file; the other offsets are relative to it
  std::string version;
  size_t data_first_byte = 0;
  size_t data_last_byte = 0;
  FcsKeywords keywords;
};

/// Locates the segments of an FCS file, and reads the file only up to the end of the requested one.
class FcsFile {
 public:
  explicit FcsFile(const Source& source) : reader_(source) {}

  FcsDataSet read_data_set(size_t offset = 0);
  /// Returns nullopt if $NEXTDATA is 0, or is stale because the file was rewritten.
  std::optional<FcsDataSet> read_next_data_set(const FcsDataSet& data_set);
  /// Returns the bytes of the events, valid until the next call.
  std::string_view read_data(const FcsDataSet& data_set, size_t event_bytes);
  /// Verifies the checksum of a compressed file.
  void skip_to_end() { reader_.skip_to_end(); }

 private:
  bool has_bytes(size_t byte_count);
  std::string_view get_bytes(size_t first, size_t byte_count, std::string_view section_name);
  std::string_view get_segment(size_t first, size_t last, std::string_view section_name);
  size_t read_header_offset(size_t position);

  ByteReader reader_;
  std::string bytes_;
};

}  // namespace ballast
