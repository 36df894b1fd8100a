#pragma once

#include "program/cli_fixture.hpp"
#include "sample_files.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace ballast::testing {

/// A mock server on a loopback port that answers each request with the next predefined response.
class HttpServer {
 public:
  HttpServer() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* const generic_address = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    BOOST_REQUIRE(bind(socket_, generic_address, size) == 0 && listen(socket_, 1) == 0 &&
                  getsockname(socket_, generic_address, &size) == 0);
    port_ = ntohs(address.sin_port);
  }
  explicit HttpServer(const StringVector& responses) : HttpServer() { start(responses); }
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer() {
    stop();
    close(socket_);
  }

  void start(const StringVector& responses) {
    thread_ = std::thread([this, responses] {
      for (const std::string& response : responses) send_response(response);
    });
  }

  [[nodiscard]] std::string get_address(const char* scheme = "http") const {
    return fmt::format("{}://127.0.0.1:{}", scheme, port_);
  }
  [[nodiscard]] std::string make_fetch_command(const char* name,
                                               const char* flag = "--from") const {
    return fmt::format("fetch {} --data-dir data {} {}", name, flag, get_address());
  }

  /// Stops the server and returns the requested paths.
  StringVector stop() {
    shutdown(socket_, SHUT_RDWR);
    if (thread_.joinable()) thread_.join();
    StringVector paths;
    for (const std::string& request : requests)
      paths.push_back(request.substr(4, request.find(" HTTP") - 4));
    return paths;
  }

  StringVector requests;  ///< including headers; valid after `stop`

 private:
  void send_response(const std::string& response) {
    const int client = accept(socket_, nullptr, nullptr);
    if (client < 0) return;
    std::string request;
    for (char c = 0; !request.ends_with("\r\n\r\n") && recv(client, &c, 1, 0) == 1;) request += c;
    requests.push_back(request);
    send(client, response.data(), response.size(), MSG_NOSIGNAL);
    close(client);
  }

  int socket_;
  int port_ = 0;
  std::thread thread_;
};

/// Each of `headers` ends in CRLF.
inline std::string make_response(int status, const std::string& body = "",
                                 const std::string& headers = "") {
  return fmt::format("HTTP/1.1 {} -\r\nContent-Length: {}\r\nConnection: close\r\n{}\r\n{}", status,
                     body.size(), headers, body);
}

struct FetchFixture : CliFixture {
  // Bypass any proxy, so that the program connects to the mock server directly.
  FetchFixture() { setenv("no_proxy", "*", 1); }

  [[nodiscard]] std::string make_zip(const ArchiveMembers& members) const {
    write_archive(get_path() / "served.zip", members);
    return read_file(get_path() / "served.zip");
  }
  [[nodiscard]] std::string make_zip_response(const ArchiveMembers& members) const {
    return make_response(200, make_zip(members));
  }

  /// Returns all entries of the data directory, including hidden ones.
  [[nodiscard]] StringVector list_fetched_paths() const {
    StringVector names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(get_path() / "data")) {
      names.push_back(entry.path().lexically_relative(get_path() / "data"));
    }
    std::ranges::sort(names);
    return names;
  }
};

}  // namespace ballast::testing
