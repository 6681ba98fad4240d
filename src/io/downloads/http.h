#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// One request, through libcurl. It follows redirects, and honours the variables that name
// proxies and certificates.
namespace tic {

struct HttpRequest {
  std::string url;
  std::string token;  // Not sent on, where a redirect leads to another host, port or scheme.
  int64_t first_byte = 0;
  int stall_seconds = 0;  // The longest wait for a connection, and then for more of the body.
};

// By their names in lower case. Repeats are joined by commas.
using HttpHeaders = std::map<std::string, std::string>;

// From the headers of a successful response.
struct HttpHead {
  int64_t first_byte = 0;       // Zero, if the server ignored the request's.
  std::optional<int64_t> size;  // Of the whole file.
  std::string version;          // Its ETag, or else its date. It may be empty.
};

// Either may throw, which ends the request.
struct HttpReceiver {
  std::function<void(const HttpHead&)> start;
  std::function<void(std::string_view bytes)> append;
};

struct HttpFailure {
  std::string reason;
  int status = 0;             // The HTTP status, if the server refused.
  bool is_transient = false;  // Whether another try could succeed.
  std::string_view cure;
  HttpHeaders headers;                              // Of a refusal.
  std::optional<std::chrono::seconds> retry_after;  // If those say when to come back.
};

std::optional<HttpFailure> http_get(const HttpRequest& request, const HttpReceiver& receiver);

// Sets `headers` to those of the last response, or of the first redirect that has one of
// `final_headers`, which is not followed.
std::optional<HttpFailure> http_head(const HttpRequest& request,
                                     const std::vector<std::string>& final_headers,
                                     HttpHeaders& headers);

}  // namespace tic
