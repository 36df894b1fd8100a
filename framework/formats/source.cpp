#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/block_stream.hpp>
#include <ballast/formats/source.hpp>
#include <ballast/formats/text_blocks.hpp>

#include <algorithm>
#include <array>

namespace ballast {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 5> compression_suffixes{".gz", ".xz", ".bz2", ".zst",
                                                               ".zip"};

class MemoryStream final : public BlockStream {
 public:
  explicit MemoryStream(std::shared_ptr<const std::string> contents)
      : contents_(std::move(contents)), unread_(*contents_) {}

  std::string_view read_block() override {
    const std::string_view block = unread_.substr(0, size_t{1} << 16);
    unread_.remove_prefix(block.size());
    return block;
  }
  [[nodiscard]] bool may_have_checksum() const override { return false; }

 private:
  std::shared_ptr<const std::string> contents_;
  std::string_view unread_;
};

std::unique_ptr<BlockStream> open_stream(const Source& source) {
  if (source.contents) return std::make_unique<MemoryStream>(source.contents);
  if (source.slice) return open_slice_stream(source.file, *source.slice);
  return source.member.empty() ? open_file_stream(source.file)
                               : open_member_stream(source.file, source.member);
}

// Ballast's results, models and cache are not input, even inside a data directory.
bool is_output_directory(const fs::path& directory) {
  constexpr std::array markers{".ballast", "manifest.h5", "results.h5", "model.h5"};
  std::error_code ignored_error;
  return std::ranges::any_of(
      markers, [&](const char* name) { return fs::exists(directory / name, ignored_error); });
}

void add_files(const fs::path& directory, std::vector<Source>& sources,
               std::vector<fs::path>* skipped_directories, size_t depth = 0) {
  constexpr size_t max_depth = 16;
  if (depth > max_depth) {
    throw InputError(
        "{}: directories are nested more than {} levels deep; check for a symbolic link cycle",
        directory.string(), max_depth);
  }
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    if (is_hidden(entry.path())) continue;
    if (!entry.is_directory()) {
      sources.push_back({entry.path()});
    } else if (!is_output_directory(entry.path())) {
      add_files(entry.path(), sources, skipped_directories, depth + 1);
    } else if (skipped_directories != nullptr) {
      skipped_directories->push_back(entry.path());
    }
  }
  if (error) throw InputError("{}: cannot be read: {}", directory.string(), error.message());
}

}  // namespace

std::string Source::to_string() const {
  return member.empty() ? file.string() : fmt::format("{}({})", file.string(), member);
}

std::string Source::get_name() const {
  const fs::path path = member.empty() ? file : fs::path(member);
  const bool is_compressed =
      std::ranges::contains(compression_suffixes, to_lower(path.extension().string()));
  return is_compressed ? path.stem() : path.filename();
}

std::string Source::get_extension() const {
  return to_lower(fs::path(get_name()).extension().string());
}

std::optional<fs::path> find_plain_or_compressed(const fs::path& path) {
  std::error_code ignored_error;
  if (fs::exists(path, ignored_error)) return path;
  for (const std::string_view suffix : compression_suffixes) {
    fs::path compressed_path = fs::path(path).concat(suffix);
    if (fs::exists(compressed_path, ignored_error)) return compressed_path;
  }
  return std::nullopt;
}

bool is_hidden(const fs::path& file) {
  const std::string name = to_lower(file.filename().string());
  return name.starts_with('.') || name.starts_with("~$") || name.ends_with('~') ||
         name == "__macosx" || name == "thumbs.db" || name == "desktop.ini";
}

bool is_directory_or_archive(const fs::path& path) {
  const std::string inner_extension = Source{path}.get_extension();
  return fs::is_directory(path) || inner_extension == ".tar" || inner_extension == ".tgz" ||
         (inner_extension.empty() && to_lower(path.extension().string()) == ".zip");
}

std::vector<Source> list_sources(const fs::path& directory_or_archive,
                                 std::vector<fs::path>* skipped_directories) {
  std::vector<Source> sources;
  if (fs::is_directory(directory_or_archive)) {
    add_files(directory_or_archive, sources, skipped_directories);
  } else {
    for (const std::string& member : list_members(directory_or_archive)) {
      if (!is_hidden(member)) sources.push_back({directory_or_archive, member});
    }
  }
  std::ranges::sort(sources, {},
                    [](const Source& source) { return std::tie(source.file, source.member); });
  const auto duplicate = std::ranges::adjacent_find(sources, {}, &Source::member);
  if (duplicate != sources.end() && !duplicate->member.empty()) {
    throw InputError("{}: the archive has two members named '{}'; create it again",
                     directory_or_archive.string(), duplicate->member);
  }
  return sources;
}

Source resolve_source(const fs::path& file) {
  if (to_lower(file.extension().string()) != ".zip") return {file};
  const std::vector<Source> members = list_sources(file);
  if (members.size() == 1) return members.front();
  throw InputError("{}: the archive contains {} files, expected one; extract it", file.string(),
                   members.size());
}

ByteReader::ByteReader(const Source& source)
    : name_(source.to_string()),
      source_(source.member.empty() && !source.slice ? resolve_source(source.file) : source),
      stream_(open_stream(source_)) {}

std::string_view ByteReader::read_block() {
  if (unread_.empty()) unread_ = stream_->read_block();
  position_ += unread_.size();
  return std::exchange(unread_, {});
}

void ByteReader::skip_to_end() {
  unread_ = {};
  if (stream_->may_have_checksum()) stream_->skip_to_end();
}

void ByteReader::verify_checksum() const {
  try {
    if (stream_->may_have_checksum()) open_stream(source_)->skip_to_end();
  } catch (const ExpansionLimitError&) {
    return;  // the checksum cannot be verified, so the caller's error takes precedence
  }
}

std::string ByteReader::read(size_t byte_count, std::string_view section_name) {
  std::string bytes;
  while (bytes.size() < byte_count) {
    const std::string_view block = read_block();
    if (block.empty())
      throw_error(
          fmt::format("the file is truncated: it ends at byte {}, in {}", position_, section_name));
    const size_t copied_bytes = std::min(block.size(), byte_count - bytes.size());
    bytes.append(block, 0, copied_bytes);
    unread_ = block.substr(copied_bytes);
    position_ -= unread_.size();
  }
  return bytes;
}

void ByteReader::throw_error(std::string_view cause) const {
  verify_checksum();
  throw InputError("{}: {}", name_, cause);
}

}  // namespace ballast
