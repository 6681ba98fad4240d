#include "io/downloads/http.h"

#include <curl/curl.h>

#include <array>
#include <exception>
#include <map>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "io/downloads/environment.h"

namespace tic {
namespace {

constexpr long kMaxRedirects = 10;
constexpr long kPartialContent = 206;

HttpFailure refusal(int status) {
  const bool is_busy = status == 408 || status == 429 || status >= 500;
  return {.reason = fmt::format("the server answered with HTTP status {}", status),
          .status = status,
          .is_transient = is_busy,
          .cure = is_busy ? "Try again later" : "Check the address, and that it is open to you"};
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
    set(CURLOPT_USERAGENT, "train_image_classifier");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
    set(CURLOPT_FAILONERROR, 1L);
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

  std::optional<HttpFailure> run() {
    const CURLcode code = curl_easy_perform(curl_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (code == CURLE_HTTP_RETURNED_ERROR || (code == CURLE_OK && !is_success())) {
      return refusal(status());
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
      return count;
    } catch (...) {
      self.thrown_ = std::current_exception();
      return 0;
    }
  }

  void take_header(std::string_view line) {
    if (line.starts_with("HTTP/")) headers_.clear();  // Those were a redirect's, or a proxy's.
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) return;
    headers_[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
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
  std::map<std::string, std::string> headers_;
  bool has_started_ = false;
  std::exception_ptr thrown_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

std::optional<HttpFailure> http_get(const HttpRequest& request, const HttpReceiver& receiver) {
  // Before version 7.84, leaving this to the first request was not thread-safe.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  ensure(started == CURLE_OK, "libcurl starts");
  return Transfer(request, receiver).run();
}

}  // namespace tic
