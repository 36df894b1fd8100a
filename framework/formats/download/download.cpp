#include <ballast/core/atomic_file.hpp>
#include <ballast/formats/download/download.hpp>
#include <ballast/formats/source.hpp>

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <fstream>
#include <map>
#include <thread>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// The largest datasets of the public archives extract to a few GiB, in a few hundred files.
constexpr size_t max_download_bytes = size_t{32} << 30;
constexpr size_t max_member_count = 10'000;

constexpr long http_partial_content = 206;
constexpr long http_range_not_satisfiable = 416;

struct TransferResult {
  CURLcode code = CURLE_OK;
  long status = 0;
  std::string error_message;
  curl_off_t retry_after_seconds = 0;

  [[nodiscard]] bool is_transient() const {
    if (code == CURLE_HTTP_RETURNED_ERROR) {
      return status >= 500 || status == 408 || status == 429 ||
             status == http_range_not_satisfiable;
    }
    return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
           code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR ||
           code == CURLE_SEND_ERROR || code == CURLE_SSL_CONNECT_ERROR ||
           code == CURLE_HTTP2_STREAM;
  }
};

// The curl program reads these variables, but libcurl does not.
void set_certificate_authorities(CURL* curl) {
  const auto set_from_environment = [&](CURLoption option, const char* variable) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value != '\0') curl_easy_setopt(curl, option, value);
  };
  // The last one that is set wins.
  for (const char* variable : {"REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CURL_CA_BUNDLE"})
    set_from_environment(CURLOPT_CAINFO, variable);
  set_from_environment(CURLOPT_CAPATH, "SSL_CERT_DIR");
}

// A resumable download: each attempt continues where the previous one stopped.
class Transfer {
 public:
  Transfer(const std::string& url, fs::path file) : file_(std::move(file)) {
    CURL* const curl = session_.get();
    if (curl == nullptr) throw std::runtime_error("libcurl cannot be initialised");
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "ballast");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
    // Abort a transfer that stays below 1 kB/s for 60 s.
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1000L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(max_download_bytes));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error_buffer_.data());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, write_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    set_certificate_authorities(curl);
    ensure_directory(file_.parent_path());
    truncate_file();
    if (!out_) throw_write_error(file_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() = default;

  TransferResult run_attempt() {
    CURL* const curl = session_.get();
    // With If-Range, a server whose file has changed sends all of it.
    const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
        size_ > 0 && !validator_.empty()
            ? curl_slist_append(nullptr, ("If-Range: " + validator_).c_str())
            : nullptr,
        curl_slist_free_all);
    const std::string range = fmt::format("{}-", size_);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_RANGE, size_ > 0 ? range.c_str() : nullptr);
    has_body_ = false;
    TransferResult result{curl_easy_perform(curl)};
    if (!out_.flush()) throw_write_error(file_);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &result.status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &result.retry_after_seconds);
    result.error_message =
        error_buffer_[0] != '\0' ? error_buffer_.data() : curl_easy_strerror(result.code);
    if (result.status == http_range_not_satisfiable) truncate_file();
    return result;
  }

  [[nodiscard]] size_t size() const { return size_; }

 private:
  static size_t write_body(char* bytes, size_t /*element_size*/, size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    if (!std::exchange(transfer.has_body_, true) && !transfer.start_body()) return 0;
    transfer.out_.write(bytes, static_cast<std::streamsize>(count));
    transfer.size_ += count;
    return transfer.out_ && transfer.size_ <= max_download_bytes ? count : 0;
  }

  // Returns false if the server sends a range other than the requested one.
  bool start_body() {
    long status = 0;
    curl_easy_getinfo(session_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status == http_partial_content)
      return get_header("Content-Range").starts_with(fmt::format("bytes {}-", size_));
    truncate_file();
    validator_ = get_header("ETag");
    if (!validator_.starts_with('"')) validator_ = get_header("Last-Modified");
    return true;
  }

  [[nodiscard]] std::string get_header(const char* name) const {
    curl_header* header = nullptr;
    const bool exists =
        curl_easy_header(session_.get(), name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return exists ? header->value : "";
  }

  void truncate_file() {
    out_ = std::ofstream(file_, std::ios::binary);
    size_ = 0;
  }

  fs::path file_;
  std::ofstream out_;
  size_t size_ = 0;
  bool has_body_ = false;
  std::string validator_;  // a strong ETag or a date
  std::array<char, CURL_ERROR_SIZE> error_buffer_{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> session_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

bool download_file(const std::string& url, const fs::path& file) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) {
    throw InputError("{}: the URL must start with https:// or http://", url);
  }
  constexpr int max_failures = 5;  // consecutive attempts without progress
  constexpr curl_off_t max_retry_after_seconds = 900;
  Transfer transfer(url, file);
  size_t max_size = 0;
  for (int failure_count = 1;; ++failure_count) {
    TransferResult result = transfer.run_attempt();
    if (result.code == CURLE_OK) return true;
    if (result.status == 404 || result.status == 410) return false;
    if (transfer.size() > max_size) failure_count = 1;
    max_size = std::max(max_size, transfer.size());
    const curl_off_t delay_seconds = result.retry_after_seconds;
    if (delay_seconds > 0)
      result.error_message += fmt::format("; the server asks to retry after {} s", delay_seconds);
    if (result.code == CURLE_PEER_FAILED_VERIFICATION)
      result.error_message +=
          "; CURL_CA_BUNDLE or SSL_CERT_FILE can name a file of CA certificates";
    if (!result.is_transient() || failure_count == max_failures ||
        delay_seconds > max_retry_after_seconds)
      throw std::runtime_error(fmt::format("cannot download {}: {}", url, result.error_message));
    if (delay_seconds > 0) fmt::print(stderr, "{}: {}\n", url, result.error_message);
    std::this_thread::sleep_for(std::chrono::milliseconds(125 << failure_count) +
                                std::chrono::seconds(std::max<curl_off_t>(delay_seconds, 0)));
  }
}

void extract_flat_archive(const fs::path& archive, const fs::path& directory) {
  const std::vector<Source> members = list_sources(archive);
  if (members.size() > max_member_count)
    throw InputError("the archive has more than {} files", max_member_count);
  size_t total_bytes = 0;
  std::map<fs::path, size_t> name_counts;
  for (const Source& member : members) {
    const fs::path name = fs::path(member.member).filename();
    const size_t count = ++name_counts[name];
    const fs::path file = directory / (count > 1 ? std::to_string(count) : "") / name;
    write_staged_file(file, [&](std::ostream& out) {
      ByteReader bytes(member);
      for (auto block = bytes.read_block(); !block.empty() && out; block = bytes.read_block()) {
        total_bytes += block.size();
        if (total_bytes > max_download_bytes)
          throw InputError("the archive extracts to more than {} GiB", max_download_bytes >> 30);
        out << block;
      }
    });
  }
}

}  // namespace ballast
