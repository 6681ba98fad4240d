#include "tests/support/web_server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/random.h"

namespace tic {
namespace {

std::string read_head(int connection) {
  std::string head;
  char letter = 0;
  while (!head.ends_with("\r\n\r\n") && ::read(connection, &letter, 1) == 1) head += letter;
  return head;
}

std::string response(int status, const std::string& headers = "", const std::string& body = "") {
  return fmt::format("HTTP/1.1 {} Status\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}",
                     status, body.size(), headers, body);
}

}  // namespace

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value.c_str(), /*replace=*/1);
}

ScopedVariable::~ScopedVariable() {
  unsetenv(name_);
  if (before_) setenv(name_, before_->c_str(), /*replace=*/1);
}

WebServer::WebServer() : listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  ensure(::bind(listener_, generic, size) == 0 && ::listen(listener_, SOMAXCONN) == 0 &&
             ::getsockname(listener_, generic, &size) == 0,
         "a loopback port is free");
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] {
    for (int connection = 0; (connection = ::accept(listener_, nullptr, nullptr)) >= 0;) {
      serve(connection);
      ::close(connection);
    }
  });
}

WebServer::~WebServer() {
  ::shutdown(listener_, SHUT_RDWR);
  thread_.join();
  ::close(listener_);
}

std::string WebServer::url(const std::string& path) const {
  return fmt::format("http://127.0.0.1:{}{}", port_, path);
}

void WebServer::put(const std::string& path, std::string contents, std::string headers) {
  const std::scoped_lock lock(mutex_);
  headers_[path] = std::move(headers);
  files_[path] = std::move(contents);
}

void WebServer::redirect(const std::string& path, std::string url, std::string headers) {
  const std::scoped_lock lock(mutex_);
  headers_[path] = std::move(headers);
  redirects_[path] = std::move(url);
}

void WebServer::remove(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  files_.erase(path);
}

void WebServer::plan(const std::vector<Mishap>& mishaps) {
  const std::scoped_lock lock(mutex_);
  mishaps_.assign(mishaps.begin(), mishaps.end());
}

std::vector<std::string> WebServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

void WebServer::serve(int connection) {
  const std::string request = read_head(connection);
  const std::scoped_lock lock(mutex_);
  requests_.push_back(request);
  Mishap mishap;
  if (!mishaps_.empty()) {
    mishap = mishaps_.front();
    mishaps_.pop_front();
  }

  std::string bytes = answer(request, mishap);
  if (request.starts_with("HEAD ")) mishap.cut_after = 0;
  if (mishap.cut_after != SIZE_MAX) bytes.resize(bytes.find("\r\n\r\n") + 4 + mishap.cut_after);
  ::send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (mishap.stalls) read_head(connection);  // Until the client hangs up.
}

std::string WebServer::answer(const std::string& request, const Mishap& mishap) const {
  const size_t start = request.find(' ') + 1;
  const std::string path = request.substr(start, request.find_first_of(" ?", start) - start);
  if (mishap.status != 0) return response(mishap.status, mishap.headers);
  if (redirects_.contains(path)) {
    return response(302, headers_.at(path) + "Location: " + redirects_.at(path) + "\r\n");
  }
  if (!files_.contains(path)) return response(404);

  const std::string& file = files_.at(path);
  const std::string version =
      fmt::format("{}ETag: \"{}\"\r\n", headers_.at(path), stable_hash(file));
  const size_t range = request.find("Range: bytes=");
  if (range == std::string::npos || mishap.ignores_range) return response(200, version, file);
  const size_t first = std::stoul(request.substr(request.find('=', range) + 1));
  if (first >= file.size()) return response(416);
  return response(206,
                  fmt::format("{}Content-Range: bytes {}-{}/{}\r\n", version, first,
                              file.size() - 1, file.size()),
                  file.substr(first));
}

}  // namespace tic
