#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace tic {

// Sets an environment variable until the end of the scope. Empty is as good as unset.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ~ScopedVariable();
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// What goes wrong with one request.
struct Mishap {
  int status = 0;               // Answered instead of the file.
  size_t cut_after = SIZE_MAX;  // Bytes of the body.
  bool stalls = false;          // There, with the connection open.
  bool ignores_range = false;
  std::string headers;  // For `status`. Here and below, each header ends in CRLF.
};

// An HTTP server on a free loopback port, which answers one request at a time.
class WebServer {
 public:
  WebServer();
  ~WebServer();
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;

  std::string url(const std::string& path = "") const;

  void put(const std::string& path, std::string contents, std::string headers = "");
  void redirect(const std::string& path, std::string url, std::string headers = "");
  void remove(const std::string& path);
  void plan(const std::vector<Mishap>& mishaps);  // For the next requests.

  std::vector<std::string> requests() const;  // The head of each.

 private:
  void serve(int connection);
  std::string answer(const std::string& request, const Mishap& mishap) const;

  ScopedVariable no_proxy_{"no_proxy", "127.0.0.1"};
  mutable std::mutex mutex_;
  std::map<std::string, std::string> files_;
  std::map<std::string, std::string> redirects_;
  std::map<std::string, std::string> headers_;
  std::deque<Mishap> mishaps_;
  std::vector<std::string> requests_;
  int listener_;
  int port_ = 0;
  std::thread thread_;
};

}  // namespace tic
