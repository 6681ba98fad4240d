#include "io/downloads/download.h"

#include <algorithm>
#include <cctype>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/process/watchdog_pause.h"
#include "base/progress.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "io/checkpoints/file_kinds.h"
#include "io/downloads/cache.h"

namespace tic {
namespace {

constexpr int kRangeNotSatisfiable = 416;

std::string megabytes(int64_t bytes) { return fmt::format("{:.1f} MB", bytes / 1e6); }

HttpFailure web_page(const DownloadOptions& options) {
  return {.reason = "it is a web page", .status = 200, .cure = options.cure_for_web_page};
}

// A bar on a terminal, and now and then a line for the logs of batch jobs.
class DownloadProgress {
 public:
  DownloadProgress(const std::string& url, const HttpHead& head)
      : of_whole_(head.size ? " of " + megabytes(*head.size) : ""),
        bar_("Downloading", head.size.value_or(INT64_MAX)) {
    constexpr int64_t kWorthASize = 100'000;
    log_info("Downloading {}{}{}", without_secrets(url),
             head.size >= kWorthASize ? ", " + megabytes(*head.size) : "",
             head.first_byte > 0 ? ", going on from " + megabytes(head.first_byte) : "");
  }

  void update(int64_t bytes) {
    constexpr double kSecondsBetweenLines = 15;
    const std::string done = megabytes(bytes) + of_whole_;
    bar_.update(bytes, done);
    if (since_logged_.seconds() < kSecondsBetweenLines) return;
    log_info("Downloaded {}", done);
    since_logged_.restart();
  }

 private:
  std::string of_whole_;
  ProgressBar bar_;
  Stopwatch since_logged_;
};

// The start of a file, with a note of which version it is the start of.
class PartialFile {
 public:
  explicit PartialFile(fs::path path) : path_(std::move(path)), note_(path_.string() + ".of") {
    if (is_file(path_) && is_file(note_)) size_ = InputFile(path_).size();
  }

  int64_t size() const { return size_; }

  void start(const HttpHead& head) {
    const std::string version = fmt::format("{} {}", head.size.value_or(-1), head.version);
    if (head.first_byte == 0) {
      discard();
      write_file(note_, version);
    } else if (head.first_byte != size_ || read_file(note_) != version) {
      throw Outdated();
    }
  }

  void append(std::string_view bytes) {
    append_to_file(path_, bytes);
    size_ += bytes.size();
  }

  void discard() {
    std::error_code if_absent;
    fs::remove(path_, if_absent);
    fs::remove(note_, if_absent);
    size_ = 0;
  }

  struct Outdated {};

 private:
  fs::path path_;
  fs::path note_;
  int64_t size_ = 0;
};

// When to make a failed request again, and when to give up.
class Retries {
 public:
  Retries(std::string url, const DownloadOptions& options)
      : url_(std::move(url)), options_(options) {}

  // Waits, and returns true, if another try is due. Else it may add the reason to the failure.
  bool wait_after(HttpFailure& failure, bool has_got_further = false) {
    if (!failure.is_transient) return false;
    if (failure.retry_after) return wait_as_asked(*failure.retry_after, failure);
    tries_in_vain_ = has_got_further ? 0 : tries_in_vain_ + 1;
    if (tries_in_vain_ >= options_.tries) return false;
    wait(options_.first_pause * (1 << std::clamp(tries_in_vain_ - 1, 0, kMaxDoublings)), failure);
    return true;
  }

 private:
  static constexpr int kMaxDoublings = 16;
  static constexpr int kMaxWaitsAskedFor = 10;
  // In all, where the server says when to come back. The Hub counts requests in five minutes.
  static constexpr std::chrono::minutes kLongestWait{15};

  bool wait_as_asked(std::chrono::seconds asked, HttpFailure& failure) {
    const std::chrono::seconds pause = asked + std::chrono::seconds(1);  // Servers round down.
    waited_ += pause;
    if (waited_ > kLongestWait || ++waits_asked_for_ > kMaxWaitsAskedFor) {
      failure.reason += fmt::format(", and asks to wait {}", format_duration(asked.count()));
      return false;
    }
    wait(pause, failure);
    return true;
  }

  void wait(std::chrono::milliseconds pause, const HttpFailure& failure) const {
    log_warning("{}: {}. Trying again in {:g} s", without_secrets(url_), failure.reason,
                std::chrono::duration<double>(pause).count());
    if (options_.sleep) return options_.sleep(pause);
    std::this_thread::sleep_for(pause);
  }

  std::string url_;
  const DownloadOptions& options_;
  int tries_in_vain_ = 0;
  int waits_asked_for_ = 0;
  std::chrono::seconds waited_{0};
};

std::optional<HttpFailure> fetch_rest(const std::string& url, const DownloadOptions& options,
                                      PartialFile& partial) {
  std::optional<DownloadProgress> progress;
  std::optional<int64_t> whole_size;
  const auto start = [&](const HttpHead& head) {
    partial.start(head);
    progress.emplace(url, head);
    whole_size = head.size;
  };
  const auto append = [&](std::string_view bytes) {
    partial.append(bytes);
    progress->update(partial.size());
  };

  const auto is_transient = [](const char* reason) {
    return HttpFailure{.reason = reason, .is_transient = true, .cure = "Try again later"};
  };
  try {
    auto failure =
        http_get({url, options.token, partial.size(), options.stall_seconds}, {start, append});
    if (failure && failure->status == kRangeNotSatisfiable) throw PartialFile::Outdated();
    if (failure || partial.size() == whole_size.value_or(partial.size())) return failure;
    return is_transient("the server sent only a part");
  } catch (const PartialFile::Outdated&) {
    partial.discard();
    return is_transient("the file has changed on the server");
  }
}

}  // namespace

std::optional<HttpFailure> try_download(const std::string& url, const fs::path& file,
                                        const DownloadOptions& options) {
  if (is_file(file)) return std::nullopt;
  const WatchdogPause pause;
  const CacheLock cache_lock(file);
  if (is_file(file)) return std::nullopt;

  PartialFile partial(cache_lock.partial());
  int64_t furthest = partial.size();
  Retries retries(url, options);
  while (std::optional<HttpFailure> failure = fetch_rest(url, options, partial)) {
    if (!retries.wait_after(*failure, partial.size() > furthest)) return failure;
    furthest = std::max(furthest, partial.size());
  }
  if (partial.size() > 0 && kind_of_file(cache_lock.partial()) == FileKind::kWebPage) {
    partial.discard();  // It may be a login page, which the next try does not get.
    return web_page(options);
  }
  cache_lock.commit();
  partial.discard();
  return std::nullopt;
}

std::optional<HttpFailure> try_head(const std::string& url,
                                    const std::vector<std::string>& final_headers,
                                    HttpHeaders& headers, const DownloadOptions& options) {
  const WatchdogPause pause;
  const HttpRequest request{
      .url = url, .token = options.token, .stall_seconds = options.stall_seconds};
  Retries retries(url, options);
  while (std::optional<HttpFailure> failure = http_head(request, final_headers, headers)) {
    if (!retries.wait_after(*failure)) return failure;
  }
  if (!headers["content-type"].starts_with("text/html") || headers.contains("location")) {
    return std::nullopt;
  }
  return web_page(options);
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain =
        std::isalnum(byte) != 0 || letter == '-' || letter == '_' || letter == '.';
    encoded += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

void fail_to_download(const std::string& url, const HttpFailure& failure) {
  fail("cannot download {}: {}. {}", without_secrets(url), failure.reason, failure.cure);
}

}  // namespace tic
