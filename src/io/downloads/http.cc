#include "io/downloads/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <exception>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "io/downloads/environment.h"

namespace tic {
namespace {

constexpr long kMaxRedirects = 10;
constexpr long kPartialContent = 206;
constexpr int kBadRequest = 400;
constexpr int kTooManyRequests = 429;

// The t of each quota that is used up, in: "api";r=17;t=5, "resolvers";r=0;t=25
std::optional<int64_t> seconds_until_quota_resets(const std::string& rate_limit) {
  std::optional<int64_t> longest;
  for (std::string quota : split_list(rate_limit)) {
    std::erase(quota, ' ');
    std::ranges::replace(quota, ';', ',');
    const std::vector<std::string> parameters = split_list(quota);
    if (std::ranges::count(parameters, "r=0") == 0) continue;
    for (const std::string& parameter : parameters) {
      if (!parameter.starts_with("t=")) continue;
      longest = std::max(longest, parse_number<int64_t>(parameter.substr(2)));
    }
  }
  return longest;
}

// Retry-After is seconds or a date. A date is by the server's clock, which ours may not match.
std::optional<int64_t> seconds_until_retry(HttpHeaders& headers) {
  if (const auto seconds = parse_number<int64_t>(headers["retry-after"])) return seconds;
  const time_t then = curl_getdate(headers["retry-after"].c_str(), nullptr);
  if (then < 0) return std::nullopt;
  const time_t now = curl_getdate(headers["date"].c_str(), nullptr);
  return then - (now >= 0 ? now : std::time(nullptr));
}

std::optional<std::chrono::seconds> wait_asked_for(int status, HttpHeaders headers) {
  constexpr int64_t kAYear = int64_t{365} * 24 * 3600;
  std::optional<int64_t> seconds = seconds_until_retry(headers);
  if (status == kTooManyRequests) {
    seconds = std::max(seconds, seconds_until_quota_resets(headers["ratelimit"]));
  }
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, kAYear));
}

HttpFailure refusal(int status, const HttpHeaders& headers) {
  const bool is_busy = status == 408 || status == kTooManyRequests || status >= 500;
  return {.reason = fmt::format("the server answered with HTTP status {}", status),
          .status = status,
          .is_transient = is_busy,
          .cure = is_busy ? "Try again later" : "Check the address, and that it is open to you",
          .headers = headers,
          .retry_after = is_busy ? wait_asked_for(status, headers) : std::nullopt};
}

HttpFailure failure_for(CURLcode code, const std::string& reason) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return {.reason = reason,
              .cure = "Check the address, and that SSL_CERT_FILE names the certificates to trust"};
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_TOO_MANY_REDIRECTS:
      return {.reason = reason, .cure = "Check the address"};
    default:
      return {.reason = reason,
              .is_transient = true,
              .cure = "Check the network and https_proxy, and run again: what has come is kept"};
  }
}

class Transfer {
 public:
  Transfer(const HttpRequest& request, const HttpReceiver& receiver) : receiver_(receiver) {
    ensure(curl_ != nullptr, "libcurl starts");
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_USERAGENT, kProgramName);
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, long{request.stall_seconds});
    set(CURLOPT_LOW_SPEED_TIME, long{request.stall_seconds});
    set(CURLOPT_LOW_SPEED_LIMIT, 100L);  // Bytes a second.
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_HEADERFUNCTION, &pass_to<&Transfer::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &pass_to<&Transfer::take_body>);
    set(CURLOPT_WRITEDATA, this);
    if (request.first_byte > 0) set(CURLOPT_RANGE, fmt::format("{}-", request.first_byte).c_str());
    if (!request.token.empty()) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, request.token.c_str());
    }
    trust_certificates();
  }

  void ask_for_headers_only(std::vector<std::string> final_headers) {
    set(CURLOPT_NOBODY, 1L);
    final_headers_ = std::move(final_headers);
  }

  const HttpHeaders& headers() const { return headers_; }

  std::optional<HttpFailure> run() {
    const CURLcode code = curl_easy_perform(curl_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (has_final_redirect_) return std::nullopt;
    if (status() >= kBadRequest || (code == CURLE_OK && !is_success())) {
      return refusal(status(), headers_);
    }
    if (code != CURLE_OK) {
      return failure_for(code, error_.front() != '\0' ? error_.data() : curl_easy_strerror(code));
    }
    take_body("");  // An empty file has to be started too.
    return std::nullopt;
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  // The curl program, OpenSSL and Python read these. libcurl itself does not.
  void trust_certificates() {
    if (const auto file =
            first_env_value({"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"})) {
      set(CURLOPT_CAINFO, file->c_str());
      set(CURLOPT_PROXY_CAINFO, file->c_str());
    }
    if (const auto folder = first_env_value({"SSL_CERT_DIR"})) {
      set(CURLOPT_CAPATH, folder->c_str());
      set(CURLOPT_PROXY_CAPATH, folder->c_str());
    }
  }

  // No exception may pass through libcurl.
  template <void (Transfer::*Take)(std::string_view)>
  static size_t pass_to(char* bytes, size_t /*one*/, size_t count, void* transfer) {
    auto& self = *static_cast<Transfer*>(transfer);
    try {
      (self.*Take)({bytes, count});
      return self.has_heard_enough_ ? 0 : count;
    } catch (...) {
      self.thrown_ = std::current_exception();
      return 0;
    }
  }

  void take_header(std::string_view line) {
    if (line.starts_with("HTTP/")) headers_.clear();  // Those were a redirect's, or a proxy's.
    if (trim(line).empty()) return end_headers();
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) return;
    const std::string_view value = trim(line.substr(colon + 1));
    std::string& all = headers_[to_lower(line.substr(0, colon))];
    if (all != value) all += fmt::format("{}{}", all.empty() ? "" : ", ", value);
  }

  // The body of a refusal is of no use, and need not end.
  void end_headers() {
    const auto is_present = [&](const std::string& name) { return headers_.contains(name); };
    has_final_redirect_ = status() / 100 == 3 && std::ranges::any_of(final_headers_, is_present);
    has_heard_enough_ = has_final_redirect_ || status() >= kBadRequest;
  }

  void take_body(std::string_view bytes) {
    if (!is_success()) return;
    if (!has_started_) receiver_.start(head());
    has_started_ = true;
    receiver_.append(bytes);
  }

  int status() const {
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return static_cast<int>(status);
  }

  bool is_success() const { return status() == 200 || status() == kPartialContent; }

  HttpHead head() {
    HttpHead head{.size = parse_number<int64_t>(headers_["content-length"]),
                  .version = headers_[headers_.contains("etag") ? "etag" : "last-modified"]};
    if (status() != kPartialContent) return head;

    std::string_view range = headers_["content-range"];  // bytes 100-199/200
    range.remove_prefix(range.find(' ') + 1);
    head.first_byte = parse_number<int64_t>(range.substr(0, range.find('-'))).value_or(-1);
    head.size = parse_number<int64_t>(range.substr(range.find('/') + 1));
    return head;
  }

  const HttpReceiver& receiver_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  HttpHeaders headers_;
  std::vector<std::string> final_headers_;
  bool has_final_redirect_ = false;
  bool has_heard_enough_ = false;
  bool has_started_ = false;
  std::exception_ptr thrown_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

// Before version 7.84, leaving this to the first request was not thread-safe.
void start_libcurl() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  ensure(started == CURLE_OK, "libcurl starts");
}

}  // namespace

std::optional<HttpFailure> http_get(const HttpRequest& request, const HttpReceiver& receiver) {
  start_libcurl();
  return Transfer(request, receiver).run();
}

std::optional<HttpFailure> http_head(const HttpRequest& request,
                                     const std::vector<std::string>& final_headers,
                                     HttpHeaders& headers) {
  start_libcurl();
  const HttpReceiver no_body{[](const HttpHead&) {}, [](std::string_view) {}};
  Transfer transfer(request, no_body);
  transfer.ask_for_headers_only(final_headers);
  std::optional<HttpFailure> failure = transfer.run();
  headers = transfer.headers();
  return failure;
}

}  // namespace tic
