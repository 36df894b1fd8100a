#pragma once

#include <ballast/core/data_tree.hpp>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

// Builders for small binary files, written from the format specifications.
namespace ballast::testing {

/// Serialises `values` in native byte order, assumed little-endian, or big-endian if
/// `swaps_byte_order`.
template <class T>
std::string to_bytes(const std::vector<T>& values, bool swaps_byte_order = false) {
  std::string bytes;
  for (const T value : values) {
    std::string value_bytes(sizeof(T), '\0');
    std::memcpy(value_bytes.data(), &value, sizeof(T));
    if (swaps_byte_order) std::ranges::reverse(value_bytes);
    bytes += value_bytes;
  }
  return bytes;
}

inline std::string make_npy_file(const std::string& shape, const std::string& data,
                                 const char* dtype = "<f8", bool is_fortran_order = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", dtype,
                  is_fortran_order ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) +
         to_bytes<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header + data;
}

/// `keywords`, each ending in '/', precede the defaults and so override them.
inline std::string make_fcs_file(const std::string& keywords, const std::string& data) {
  const std::string text = "/" + keywords +
                           "$MODE/L/$DATATYPE/F/$BYTEORD/1,2,3,4/$PAR/2/"
                           "$P1N/FL1/$P1B/32/$P2N/FL2/$P2B/32/";
  const size_t data_offset = 58 + text.size();
  return fmt::format("FCS3.1    {:8}{:8}{:8}{:8}{:8}{:8}", 58, data_offset - 1, data_offset,
                     data_offset + data.size() - 1, 0, 0) +
         text + data;
}

using ArchiveMembers = std::vector<std::pair<std::string, std::string>>;

/// Writes a zip or tar archive, depending on the extension of `file`; otherwise writes the single
/// member, compressed.
inline void write_archive(const std::filesystem::path& file, const ArchiveMembers& members) {
  archive* const writer = archive_write_new();
  const std::string name = file.filename();
  if (name.ends_with(".zip") || name.ends_with(".npz")) {
    archive_write_set_format_zip(writer);
  } else if (name.contains(".tar")) {
    archive_write_set_format_ustar(writer);
  } else {
    archive_write_set_format_raw(writer);
  }
  if (name.ends_with(".gz")) archive_write_add_filter_gzip(writer);
  if (name.ends_with(".xz")) archive_write_add_filter_xz(writer);
  if (name.ends_with(".bz2")) archive_write_add_filter_bzip2(writer);
  if (name.ends_with(".zst")) archive_write_add_filter_zstd(writer);
  archive_write_open_filename(writer, file.c_str());
  for (const auto& [path, bytes] : members) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, path.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, std::ssize(bytes));
    archive_write_header(writer, entry);
    archive_write_data(writer, bytes.data(), bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
}

}  // namespace ballast::testing
