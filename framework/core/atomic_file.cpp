#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/exit_hook.hpp>

#include <sys/utsname.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <fstream>
#include <random>

namespace ballast {

namespace fs = std::filesystem;

namespace {

void write_stream(const fs::path& temporary_file, const fs::path& file,
                  const std::function<void(std::ostream&)>& write) {
  std::ofstream out(temporary_file, std::ios::binary);
  write(out);
  out.close();
  if (!out) throw_write_error(file);
}

void sync_file(const fs::path& temporary_file, const fs::path& file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> handle(
      std::fopen(temporary_file.c_str(), "re"), std::fclose);
  if (!handle || fsync(fileno(handle.get())) != 0) throw_write_error(file);
}

// The name of a temporary file ends in this tag, the writer's process id, and ".draft".
std::string make_host_tag() {
  utsname host{};
  uname(&host);
  return "." + compute_digest(host.nodename).substr(0, 8) + "-";
}

void remove_temporary_path(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

bool is_stale(const fs::directory_entry& entry) {
  std::error_code error;
  const auto modification_time = entry.last_write_time(error);
  if (!error && fs::file_time_type::clock::now() - modification_time > std::chrono::hours(24))
    return true;
  const std::string writer_tag = entry.path().stem().extension();
  const std::string host_tag = make_host_tag();
  if (!writer_tag.starts_with(host_tag)) return false;
  pid_t process_id = 0;
  std::from_chars(writer_tag.data() + host_tag.size(), writer_tag.data() + writer_tag.size(),
                  process_id);
  return process_id > 0 && kill(process_id, 0) != 0 && errno == ESRCH;
}

}  // namespace

AtomicFile::AtomicFile(fs::path file)
    : file_(std::move(file)),
      temporary_file_(file_.parent_path() /
                      fmt::format(".{}.{:08x}{}{}.draft", file_.filename().string(),
                                  std::random_device()(), make_host_tag(), getpid())),
      cleanup_hook_([this] { remove_temporary_path(temporary_file_); }) {
  if (!std::ofstream(temporary_file_)) throw_write_error(file_);
}

AtomicFile::~AtomicFile() {
  if (!is_committed_) remove_temporary_path(temporary_file_);
}

void AtomicFile::commit() {
  sync_file(temporary_file_, file_);
  fs::rename(temporary_file_, file_);
  is_committed_ = true;
}

void write_file_atomically(const fs::path& file,
                           const std::function<void(const fs::path&)>& write) {
  AtomicFile output(file);
  write(output.get_temporary_file());
  output.commit();
}

void write_text_atomically(const fs::path& file, std::string_view text) {
  write_file_atomically(file, [&](const fs::path& temporary_file) {
    write_stream(temporary_file, file, [&](std::ostream& out) { out << text; });
  });
}

// Matches the name format of `AtomicFile`: ".NAME.RANDOM.HOST-PID.draft".
bool is_temporary_file(const fs::path& file) {
  const fs::path name = file.filename();
  const auto is_hexadecimal = [](const std::string& text) {
    return text.size() == 8 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
  };
  const std::string writer_tag = name.stem().extension();
  const std::string random_tag = name.stem().stem().extension();
  return name.native().starts_with('.') && name.extension() == ".draft" && writer_tag.size() > 10 &&
         writer_tag[9] == '-' && is_hexadecimal(writer_tag.substr(1, 8)) && !random_tag.empty() &&
         is_hexadecimal(random_tag.substr(1));
}

void remove_stale_temporary_files(const fs::path& directory) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    if (is_temporary_file(entry.path()) && is_stale(entry)) fs::remove(entry, ignored);
  }
}

void ensure_directory(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error)
    throw InputError("{}: cannot create directory: {}", directory.string(), error.message());
}

void write_directory_atomically(const fs::path& directory,
                                const std::function<void(const fs::path&)>& populate) {
  if (fs::exists(directory)) {
    throw InputError("{}: already exists; remove it, or choose another path", directory.string());
  }
  const fs::path staging_directory =
      directory.parent_path() /
      fmt::format(".{}.{:08x}.draft", directory.filename().string(), std::random_device()());
  try {
    {
      // Unregistered before the rename, so that a partly removed staging directory is never
      // published.
      const ExitHook cleanup_hook([&] {
        remove_temporary_path(staging_directory);
        remove_temporary_path(
            staging_directory);  // removes files that `populate` created during the first pass
      });
      ensure_directory(staging_directory);
      populate(staging_directory);
    }
    fs::rename(staging_directory, directory);
  } catch (...) {
    remove_temporary_path(staging_directory);
    throw;
  }
}

void write_staged_file(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  block_if_exiting();
  ensure_directory(file.parent_path());
  write_stream(file, file, write);
}

void throw_write_error(const fs::path& file) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + file.string());
}

}  // namespace ballast
