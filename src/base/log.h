#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

// The log goes to standard error, with control characters escaped and without the secrets of URLs.
// Every function here is thread-safe.
namespace tic {

enum class LogLevel { kInfo, kWarning, kError };

void write_log(LogLevel level, std::string_view message);

template <typename... Args>
void log_info(fmt::format_string<Args...> message, Args&&... args) {
  write_log(LogLevel::kInfo, fmt::format(message, std::forward<Args>(args)...));
}

template <typename... Args>
void log_warning(fmt::format_string<Args...> message, Args&&... args) {
  write_log(LogLevel::kWarning, fmt::format(message, std::forward<Args>(args)...));
}

// Keeps one line below the log, on a terminal only. An empty line removes it.
void set_status_line(std::string_view line);

// Results go to standard output, with control characters escaped. Fails if they cannot be written,
// as on a full disk.
void print_result(std::string_view text);

// For results whose names a program must get byte for byte, as in CSV. Escapes only on a terminal.
void print_data(std::string_view text);

}  // namespace tic
