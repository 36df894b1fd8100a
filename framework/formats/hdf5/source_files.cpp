#include <ballast/formats/hdf5/array_reader.hpp>
#include <ballast/formats/hdf5/source_files.hpp>

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

namespace ballast::hdf5 {
namespace {

namespace fs = std::filesystem;

// In the source names of a virtual dataset, `%b` is the block index and `%%` a percent sign.
std::string substitute_block(std::string_view pattern, size_t block_index) {
  std::string name;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool is_escape = pattern[i] == '%' && i + 1 < pattern.size();
    if (is_escape) ++i;
    name +=
        is_escape && pattern[i] == 'b' ? std::to_string(block_index) : std::string(1, pattern[i]);
  }
  return name;
}

// Repeats HDF5's search order, because the library does not report which file it found.
std::optional<fs::path> find_virtual_source(fs::path name, const fs::path& parent_file) {
  if (name == ".") return parent_file;
  std::error_code ignored_error;
  if (name.is_absolute() && fs::exists(name, ignored_error)) return name;
  if (name.is_absolute()) name = name.filename();
  std::vector<fs::path> directories;
  const char* const prefixes = std::getenv("HDF5_VDS_PREFIX");
  for (const auto part :
       std::string_view(prefixes != nullptr ? prefixes : "") | std::views::split(':')) {
    constexpr std::string_view origin = "${ORIGIN}";
    std::string prefix(part.begin(), part.end());
    if (prefix.starts_with(origin))
      prefix.replace(0, origin.size(), fs::absolute(parent_file).parent_path());
    directories.emplace_back(prefix);
  }
  directories.append_range(
      std::vector<fs::path>{parent_file.parent_path(), "",
                            fs::weakly_canonical(parent_file, ignored_error).parent_path()});
  for (const fs::path& directory : directories) {
    if (fs::exists(directory / name, ignored_error)) return directory / name;
  }
  return std::nullopt;
}

class SourceCollector {
 public:
  SourceCollector(hid_t file_access, StatusChecker check)
      : file_access_(file_access), check_(std::move(check)) {}

  void add_object(hid_t location, const std::string& name, size_t depth = 0) {
    constexpr size_t max_depth = 16;
    if (depth > max_depth)
      throw InputError("{}: virtual datasets form a cycle or are nested too deeply",
                       check_.object_name);
    if (!add_link_chain(location, name)) return;
    const ArrayReader array(location, name, check_);
    const Handle creation_list = check_.make_handle(H5Dget_create_plist(array));
    if (H5Pget_layout(creation_list) == H5D_VIRTUAL) {
      add_virtual_sources(creation_list, get_file_name(array, check_), depth);
    } else {
      add_external_storage(array, creation_list);
    }
  }

  std::vector<fs::path> files;

 private:
  void add_file(const fs::path& file) {
    if (known_files_.insert(fs::weakly_canonical(file)).second) files.push_back(file);
  }

  // Adds each file on the chain of external links to `name`. Returns whether the target is a
  // dataset.
  bool add_link_chain(hid_t location, const std::string& name) {
    struct Link {
      std::string parent_file;
      std::string target;
    };
    std::vector<Link> links;
    const auto append_link = [](const char* parent_file, const char*, const char* file,
                                const char* object, unsigned*, hid_t, void* link_list) -> herr_t {
      static_cast<std::vector<Link>*>(link_list)->push_back(
          {parent_file, fmt::format("{}:{}", file, object)});
      return 0;
    };
    const Handle access_list = check_.make_handle(H5Pcreate(H5P_DATASET_ACCESS));
    check_(H5Pset_elink_cb(access_list, append_link, &links));
    const hid_t id = H5Oopen(location, name.c_str(), access_list);
    if (id < 0 && !links.empty()) {
      throw InputError("{}: the target of its external link, {}, is missing or cannot be read",
                       check_.object_name, links.back().target);
    }
    const Handle object = check_.make_handle(id);
    for (const Link& link : links) add_file(link.parent_file);
    add_file(get_file_name(object, check_));
    return H5Iget_type(object) == H5I_DATASET;
  }

  // HDF5 would read zeros past the end of a raw file.
  void add_external_storage(hid_t array, hid_t creation_list) {
    const std::vector<ExternalSegment> segments = list_external_segments(creation_list, check_);
    if (segments.empty()) return;
    const Handle access_list = check_.make_handle(H5Dget_access_plist(array));
    const fs::path prefix = read_name(check_, [&](char* name, size_t size) {
      return H5Pget_efile_prefix(access_list, name, size);
    });
    size_t remaining_bytes =
        H5Tget_size(check_.make_handle(H5Dget_type(array))) *
        static_cast<size_t>(
            check_(H5Sget_simple_extent_npoints(check_.make_handle(H5Dget_space(array)))));
    for (const ExternalSegment& segment : segments) {
      const size_t used_bytes = std::min(segment.size, remaining_bytes);
      if (used_bytes == 0) continue;
      remaining_bytes -= used_bytes;
      const fs::path file = prefix / segment.name;
      std::error_code error;
      const size_t file_bytes = fs::file_size(file, error);
      if (error) {
        throw InputError("{}: its external storage {} cannot be read: {}", check_.object_name,
                         file.string(), error.message());
      }
      if (file_bytes < segment.offset + used_bytes) {
        throw InputError("{}: its external storage {} has {} bytes, expected at least {}",
                         check_.object_name, file.string(), file_bytes,
                         segment.offset + used_bytes);
      }
      add_file(file);
    }
  }

  void add_virtual_sources(hid_t creation_list, const fs::path& parent_file, size_t depth) {
    size_t mapping_count = 0;
    check_(H5Pget_virtual_count(creation_list, &mapping_count));
    std::set<std::pair<std::string, std::string>> patterns;
    for (size_t index = 0; index < mapping_count; ++index) {
      const std::string file = read_name(check_, [&](char* name, size_t size) {
        return H5Pget_virtual_filename(creation_list, index, name, size);
      });
      const std::string dataset = read_name(check_, [&](char* name, size_t size) {
        return H5Pget_virtual_dsetname(creation_list, index, name, size);
      });
      if (!patterns.emplace(file, dataset).second) continue;
      const auto add_block = [&](size_t block_index) {
        return add_virtual_source(substitute_block(file, block_index),
                                  substitute_block(dataset, block_index), parent_file, depth);
      };
      // HDF5 would read the fill value in place of a missing source.
      if (!add_block(0)) {
        throw InputError("{}: the source {}:{} of this virtual dataset is missing",
                         check_.object_name, file, dataset);
      }
      const bool has_blocks =
          substitute_block(file + dataset, 0) != substitute_block(file + dataset, 1);
      for (size_t block_index = 1; has_blocks && add_block(block_index);) ++block_index;
    }
  }

  // Returns false if the source does not exist.
  bool add_virtual_source(const std::string& file_name, const std::string& dataset,
                          const fs::path& parent_file, size_t depth) {
    const auto file = find_virtual_source(file_name, parent_file);
    if (!file) return false;
    const StatusChecker source_check{
        fmt::format("{}: its source {}", check_.object_name, file->string())};
    const Handle id =
        source_check.make_handle(H5Fopen(file->c_str(), H5F_ACC_RDONLY, file_access_));
    if (H5Lexists(id, dataset.c_str(), H5P_DEFAULT) <= 0) return false;
    add_object(id, dataset, depth + 1);
    return true;
  }

  hid_t file_access_;
  StatusChecker check_;
  std::set<fs::path> known_files_;
};

}  // namespace

std::vector<fs::path> list_source_files(hid_t location, const std::string& name, hid_t file_access,
                                        const StatusChecker& check) {
  SourceCollector collector(file_access, check);
  collector.add_object(location, name);
  return std::move(collector.files);
}

}  // namespace ballast::hdf5
