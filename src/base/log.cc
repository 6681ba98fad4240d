#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/log_signature.h"
#include "base/printable.h"
#include "base/process/activity.h"
#include "base/process/watchdog_pause.h"
#include "base/secrets.h"

namespace tic {
namespace {

bool is_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool output_is_a_file() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

class Console {
 public:
  void write(LogLevel level, std::string_view message) {
    const std::scoped_lock lock(mutex_);
    if (level == LogLevel::kInfo && signature_.only_problems) return;
    erase_status();
    if (level == LogLevel::kInfo) {
      logger_.info(message);
    } else {
      problem_logger_.log(level == LogLevel::kError ? spdlog::level::err : spdlog::level::warn,
                          "{}{}{}", signature_.name, signature_.name.empty() ? "" : ": ", message);
    }
    draw_status();
  }

  void sign(LogSignature signature) {
    const std::scoped_lock lock(mutex_);
    signature_ = std::move(signature);
  }

  void set_status(std::string line) {
    if (!is_terminal_) return;
    const std::scoped_lock lock(mutex_);
    if (signature_.only_problems) return;
    erase_status();
    status_ = std::move(line);
    draw_status();
  }

 private:
  static spdlog::logger make_logger(const std::string& pattern) {
    spdlog::logger logger("", std::make_shared<spdlog::sinks::stderr_color_sink_st>());
    logger.set_pattern(pattern);
    return logger;
  }

  void erase_status() const {
    if (!status_.empty()) std::fputs("\r\033[K", stderr);
  }

  // A line that wrapped could not be erased again.
  void draw_status() const {
    if (!status_.empty()) std::fputs(status_.substr(0, terminal_columns() - 1).c_str(), stderr);
  }

  std::mutex mutex_;
  spdlog::logger logger_ = make_logger("%Y-%m-%d %H:%M:%S %v");
  spdlog::logger problem_logger_ = make_logger("%Y-%m-%d %H:%M:%S %^%l:%$ %v");
  bool is_terminal_ = is_terminal();
  std::string status_;
  LogSignature signature_;
};

Console& console() {
  static Console instance;
  return instance;
}

void write_to_output(std::string_view text) {
  const Activity activity("writing the result to standard output");
  std::optional<WatchdogPause> while_a_pager_waits;
  if (!output_is_a_file()) while_a_pager_waits.emplace();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("cannot write the result to standard output. Check where it is sent");
  }
}

}  // namespace

void write_log(LogLevel level, std::string_view message) {
  const Activity activity("writing the log to standard error");
  console().write(level, printable(redact_urls(message)));
}

void sign_log(LogSignature signature) { console().sign(std::move(signature)); }

void set_status_line(std::string_view line) { console().set_status(printable_name(line)); }

void print_result(std::string_view text) { write_to_output(printable(text)); }

void print_data(std::string_view text) {
  if (isatty(STDOUT_FILENO) != 0) return print_result(text);
  write_to_output(text);
}

}  // namespace tic
