#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/lease.hpp>
#include <ballast/core/output_directory.hpp>

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>

namespace ballast {

namespace fs = std::filesystem;

namespace {

constexpr std::chrono::seconds lease_renewal_interval{10};
constexpr std::chrono::seconds lease_timeout{120};

// Equal for processes that see the same process ids.
const std::string& get_pid_namespace_id() {
  static const std::string id = [] {
    std::error_code ignored;
    return compute_digest(read_file_head("/proc/sys/kernel/random/boot_id", 64) +
                          fs::read_symlink("/proc/self/ns/pid", ignored).string())
        .substr(0, 12);
  }();
  return id;
}

// Returns field 22 of /proc/PID/stat, which distinguishes a process from a later one that reuses
// its id. Returns an empty string if the process has exited.
std::string read_start_time(const std::string& process_id) {
  const std::string status = read_file_head("/proc/" + process_id + "/stat", 1024);
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z") return "";
  for (int field_index = 4; field_index <= 22; ++field_index) fields >> field;
  return field;
}

std::string make_lease_prefix(std::string_view scope) { return fmt::format(".ballast-{}_", scope); }

std::string make_lease_name(std::string_view scope) {
  static std::atomic<size_t> serial_number = 0;
  utsname host{};
  uname(&host);
  const std::string process_id = std::to_string(getpid());
  return fmt::format("{}{}_{}_{}_{}_{}.lease", make_lease_prefix(scope), serial_number++,
                     process_id, read_start_time(process_id), get_pid_namespace_id(),
                     host.nodename);
}

struct LeaseFile {
  fs::path path;
  std::string process;
  bool is_expired = false;
};

std::vector<LeaseFile> list_lease_files(const fs::path& directory, std::string_view scope) {
  const std::string prefix = make_lease_prefix(scope);
  std::vector<LeaseFile> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    const std::string stem = entry.path().stem();
    if (!stem.starts_with(prefix) || entry.path().extension() != ".lease") continue;
    std::istringstream fields(stem.substr(prefix.size()));
    const auto read_field = [&](char delimiter = '_') {
      std::string field;
      std::getline(fields, field, delimiter);
      return field;
    };
    read_field();  // the serial number
    const std::string process_id = read_field();
    const std::string start_time = read_field();
    const bool is_local = read_field() == get_pid_namespace_id();
    const auto renewal_time = entry.last_write_time(error);
    if (error) continue;  // removed since it was listed
    files.push_back({entry.path(), fmt::format("process {} on {}", process_id, read_field('\n')),
                     is_local ? read_start_time(process_id) != start_time
                              : fs::file_time_type::clock::now() - renewal_time > lease_timeout});
  }
  return files;
}

void remove_lease_file(const fs::path& file) {
  std::error_code ignored;
  fs::remove(file, ignored);
}

void renew_until_stopped(const std::stop_token& stop_token, const fs::path& file) {
  std::mutex mutex;
  std::condition_variable_any timer;
  std::unique_lock lock(mutex);
  const auto is_stopped = [&] { return stop_token.stop_requested(); };
  while (!timer.wait_for(lock, stop_token, lease_renewal_interval, is_stopped)) {
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  }
}

}  // namespace

Lease::Lease(const fs::path& directory, std::string_view scope,
             const std::vector<std::string>& values)
    : file_(directory / make_lease_name(scope)),
      cleanup_hook_([this] { remove_lease_file(file_); }) {
  for (const LeaseFile& other : list_lease_files(directory, scope)) {
    if (other.is_expired) remove_lease_file(other.path);
  }
  std::string text;
  for (const std::string& value : values) text += value + '\n';
  write_text_atomically(file_, text);
  renewal_thread_ = std::jthread(renew_until_stopped, file_);
}

Lease::~Lease() { remove_lease_file(file_); }

std::vector<Lease::Holder> Lease::list_holders(const fs::path& directory, std::string_view scope) {
  std::vector<Holder> holders;
  for (const LeaseFile& file : list_lease_files(directory, scope)) {
    std::ifstream in(file.path);
    if (file.is_expired || !in) continue;
    Holder& holder = holders.emplace_back(Holder{file.process});
    for (std::string value; std::getline(in, value);) holder.values.push_back(value);
  }
  return holders;
}

// Each process publishes its lease before it lists the others, so of two conflicting processes at
// least one sees the other. If both do, both withdraw and retry after a random delay.
std::unique_ptr<Lease> claim_directory(const fs::path& directory, std::string_view scope,
                                       const std::string& identity) {
  constexpr int max_attempts = 8;
  create_output_directory_if_unused(directory);
  const auto find_conflict = [&]() -> std::optional<std::string> {
    for (const Lease::Holder& holder : Lease::list_holders(directory, scope)) {
      if (!std::ranges::contains(holder.values, identity)) return holder.process;
    }
    return std::nullopt;
  };
  std::random_device entropy;
  for (int attempt = 1;; ++attempt) {
    std::optional<std::string> conflict = find_conflict();
    if (!conflict) {
      auto lease = std::make_unique<Lease>(directory, scope, std::vector{identity});
      conflict = find_conflict();
      if (!conflict) return lease;
    }
    if (attempt == max_attempts) {
      throw InputError(
          "{}: is in use by another run ({}); wait for it, or choose another directory with --out",
          directory.string(), *conflict);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(entropy() % (10U * attempt)));
  }
}

}  // namespace ballast
