#include <ballast/core/numeric.hpp>
#include <ballast/formats/block_stream.hpp>

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstring>
#include <optional>

namespace ballast {
namespace {

namespace fs = std::filesystem;

constexpr size_t stream_block_bytes = size_t{1} << 16;

using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

[[noreturn]] void throw_read_error(const std::string& name, std::string_view cause) {
  throw InputError("{}: cannot be read: {}", name, cause);
}

[[noreturn]] void throw_corrupt_data(const std::string& name, std::string_view detail) {
  throw_read_error(name, fmt::format("the data is truncated or fails its checksum ({})", detail));
}

[[noreturn]] void throw_archive_error(const std::string& name, archive* reader) {
  const int error_code = archive_errno(reader);
  if (error_code == EACCES || error_code == ENOENT || error_code == EISDIR || error_code == EIO)
    throw_read_error(name, std::strerror(error_code));
  const char* const error_message = archive_error_string(reader);
  const std::string_view cause =
      error_message != nullptr ? error_message : "unexpected end of file";
  const bool is_unsupported = cause.contains("Unrecognized") || cause.contains("nsupported") ||
                              archive_read_has_encrypted_entries(reader) > 0;
  if (is_unsupported) throw_read_error(name, cause);
  throw_corrupt_data(name, cause);
}

// Guards against decompression bombs: a few kilobytes can expand to terabytes.
void check_compression_ratio(const std::string& name, const fs::path& file,
                             size_t decompressed_bytes) {
  constexpr size_t max_unchecked_bytes = size_t{128} << 20;
  constexpr size_t max_ratio = 500;
  std::error_code ignored_error;
  if (decompressed_bytes <= max_unchecked_bytes ||
      decompressed_bytes / max_ratio <= fs::file_size(file, ignored_error))
    return;
  throw ExpansionLimitError(
      "{}: decompresses to over {} MiB and over {} times its size; if the data is valid, store it "
      "uncompressed",
      name, max_unchecked_bytes >> 20, max_ratio);
}

// An uncompressed file. Setting up libarchive would cost more than reading a small one.
class PlainFileStream final : public BlockStream {
 public:
  PlainFileStream(std::string name, FileHandle file)
      : name_(std::move(name)), file_(std::move(file)) {}

  std::string_view read_block() override {
    for (;;) {
      const ssize_t size = read(fileno(file_.get()), buffer_.get(), stream_block_bytes);
      if (size >= 0) return {buffer_.get(), static_cast<size_t>(size)};
      if (errno != EINTR) throw_read_error(name_, std::strerror(errno));
    }
  }

  [[nodiscard]] bool may_have_checksum() const override { return false; }

 private:
  std::string name_;
  FileHandle file_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(stream_block_bytes);
};

// Returns true if a file that starts with `magic` may be compressed with xz, bzip2 or zstd.
bool may_need_archive_filter(std::string_view magic) {
  const bool is_skippable_zstd_frame = magic.ends_with("*M");
  return is_skippable_zstd_frame || magic == "\xfd\x37\x7a" || magic == "BZh" ||
         magic == "\x28\xb5\x2f";
}

// Uses zlib, because libarchive's gzip filter does not verify the CRC.
class GzipStream final : public BlockStream {
 public:
  GzipStream(fs::path path, FileHandle file) : path_(std::move(path)), file_(std::move(file)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&zlib_, gzip_wrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() override { inflateEnd(&zlib_); }

  std::string_view read_block() override {
    zlib_.next_out = reinterpret_cast<Bytef*>(output_.data());
    zlib_.avail_out = stream_block_bytes;
    while (zlib_.avail_out > 0 && (is_inside_member_ || start_member())) {
      const bool has_input = fill_input();
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR && !has_input) throw_corrupt_data(path_, "unexpected end of file");
      if (status != Z_OK && status != Z_STREAM_END)
        throw_corrupt_data(path_, zlib_.msg != nullptr ? zlib_.msg : zError(status));
      is_inside_member_ = status == Z_OK;
    }
    const size_t size = stream_block_bytes - zlib_.avail_out;
    check_compression_ratio(path_, path_, decompressed_bytes_ += size);
    return {output_.data(), size};
  }

  [[nodiscard]] bool may_have_checksum() const override { return true; }

 private:
  // Returns false at the end of the file.
  bool fill_input() {
    if (zlib_.avail_in > 0) return true;
    zlib_.next_in = input_.data();
    zlib_.avail_in = checked_cast<uInt>(std::fread(input_.data(), 1, input_.size(), file_.get()));
    if (std::ferror(file_.get()) != 0) throw_read_error(path_, std::strerror(errno));
    return zlib_.avail_in > 0;
  }

  // A gzip file is a sequence of members, optionally followed by zero padding.
  bool start_member() {
    for (; fill_input(); ++zlib_.next_in, --zlib_.avail_in) {
      if (*zlib_.next_in != 0) return inflateReset(&zlib_) == Z_OK;
    }
    return false;
  }

  fs::path path_;
  FileHandle file_;
  z_stream zlib_{};
  bool is_inside_member_ = false;
  size_t decompressed_bytes_ = 0;
  std::array<Bytef, stream_block_bytes> input_{};
  std::array<char, stream_block_bytes> output_{};
};

// libarchive converts member names to the thread's locale, and drops those that it cannot convert.
class Utf8LocaleScope {
 public:
  Utf8LocaleScope() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8LocaleScope(const Utf8LocaleScope&) = delete;
  Utf8LocaleScope& operator=(const Utf8LocaleScope&) = delete;
  ~Utf8LocaleScope() { uselocale(previous_); }

 private:
  locale_t previous_;
};

// Streams the current entry of a libarchive reader. A file that is not an archive has one entry.
class EntryStream final : public BlockStream {
 public:
  enum class ReadMode { single_file, archive_members };

  EntryStream(const fs::path& file, ReadMode mode) : file_(file), name_(file) {
    archive* const reader = reader_.get();
    if (mode == ReadMode::single_file) {
      archive_read_support_filter_xz(reader);
      archive_read_support_filter_bzip2(reader);
      archive_read_support_filter_zstd(reader);
      archive_read_support_format_raw(reader);
      archive_read_support_format_empty(reader);
    } else {
      archive_read_support_format_zip(reader);
      archive_read_support_format_tar(reader);
      // A tar reader stops before the checksum, so decompression is a separate stream.
      decompressor_ = open_file_stream(file);
      if (!decompressor_->may_have_checksum()) decompressor_.reset();
    }
    const int status = decompressor_
                           ? archive_read_open(reader, this, nullptr, read_decompressed, nullptr)
                           : archive_read_open_filename(reader, file.c_str(), stream_block_bytes);
    if (status != ARCHIVE_OK) throw_error();
    has_checksum_ = mode == ReadMode::archive_members || archive_filter_count(reader) > 1;
  }
  EntryStream(const EntryStream&) = delete;
  EntryStream& operator=(const EntryStream&) = delete;
  ~EntryStream() override = default;

  // Advances to the next entry that is not a directory, and returns its name.
  std::optional<std::string> read_header() {
    const Utf8LocaleScope locale;
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(reader_.get(), &entry);
      is_at_end_ = status == ARCHIVE_EOF;
      if (is_at_end_ && decompressor_) decompressor_->skip_to_end();
      if (is_at_end_) return std::nullopt;
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw_error();
      if (archive_entry_filetype(entry) == AE_IFDIR) continue;
      check_compression_ratio(name_, file_, std::max<la_int64_t>(archive_entry_size(entry), 0));
      is_regular_ =
          archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
      const char* const name = archive_entry_pathname(entry);
      if (name == nullptr) throw_read_error(name_, "the name of a member is not valid UTF-8");
      return name;
    }
  }

  void seek_member(const std::string& member) {
    for (auto name = read_header(); name != member; name = read_header()) {
      if (!name) throw_read_error(name_, fmt::format("the archive has no member '{}'", member));
    }
    name_ = fmt::format("{}({})", name_, member);
    if (!is_regular_)
      throw_read_error(name_, "the member is a link or a special file; extract the archive");
  }

  std::string_view read_block() override {
    const void* bytes = nullptr;
    size_t size = 0;
    for (la_int64_t offset = 0; size == 0 && !is_at_end_;) {
      const int status = archive_read_data_block(reader_.get(), &bytes, &size, &offset);
      is_at_end_ = status == ARCHIVE_EOF;
      if (is_at_end_) return {};
      if (status != ARCHIVE_OK) throw_error();
    }
    decompressed_bytes_ += size;
    if (has_checksum_) check_compression_ratio(name_, file_, decompressed_bytes_);
    return {static_cast<const char*>(bytes), size};
  }

  [[nodiscard]] bool may_have_checksum() const override { return has_checksum_; }

 private:
  // libarchive calls this from C, so an exception is stored for `throw_error` to rethrow.
  static la_ssize_t read_decompressed(archive* /*reader*/, void* self, const void** bytes) {
    auto& stream = *static_cast<EntryStream*>(self);
    try {
      const std::string_view block = stream.decompressor_->read_block();
      *bytes = block.data();
      return std::ssize(block);
    } catch (...) {
      stream.decompressor_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void throw_error() const {
    if (decompressor_error_) std::rethrow_exception(decompressor_error_);
    if (decompressor_) decompressor_->skip_to_end();
    throw_archive_error(name_, reader_.get());
  }

  fs::path file_;
  std::string name_;
  std::unique_ptr<BlockStream> decompressor_;
  std::exception_ptr decompressor_error_;
  ArchiveHandle reader_{archive_read_new(), archive_read_free};
  size_t decompressed_bytes_ = 0;
  bool has_checksum_ = false;
  bool is_regular_ = false;
  bool is_at_end_ = false;
};

}  // namespace

std::unique_ptr<BlockStream> open_file_stream(const fs::path& file) {
  FileHandle handle(std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!handle) throw_read_error(file, std::strerror(errno));
  std::array<char, 3> magic{};
  const ssize_t bytes_read = pread(fileno(handle.get()), magic.data(), magic.size(), 0);
  if (bytes_read == std::ssize(magic) && magic == std::array{'\x1f', '\x8b', '\x08'})
    return std::make_unique<GzipStream>(file, std::move(handle));
  if (bytes_read == std::ssize(magic) && !may_need_archive_filter({magic.data(), magic.size()}))
    return std::make_unique<PlainFileStream>(file, std::move(handle));
  auto stream = std::make_unique<EntryStream>(file, EntryStream::ReadMode::single_file);
  stream->read_header();
  return stream;
}

std::unique_ptr<BlockStream> open_member_stream(const fs::path& file, const std::string& member) {
  auto stream = std::make_unique<EntryStream>(file, EntryStream::ReadMode::archive_members);
  stream->seek_member(member);
  return stream;
}

std::vector<std::string> list_members(const fs::path& file) {
  EntryStream stream(file, EntryStream::ReadMode::archive_members);
  std::vector<std::string> names;
  while (auto name = stream.read_header()) names.push_back(std::move(*name));
  return names;
}

}  // namespace ballast
