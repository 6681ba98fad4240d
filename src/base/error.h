#pragma once

#include <fmt/core.h>

#include <source_location>
#include <stdexcept>
#include <string>
#include <utility>

namespace tic {

// Scripts depend on these numbers.
enum class ExitStatus {
  kDone = 0,
  kFailed = 1,
  kWrongCommandLine = 2,
  kNotFinite = 3,
  kStalled = 4
};

// The one exception type. Its message says where, what was found and what to do; main prints it.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message);

  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(ExitStatus::kFailed, fmt::format(message, std::forward<Args>(args)...));
}

// For mistakes that lie in the flags alone, whatever the files hold.
template <typename... Args>
[[noreturn]] void fail_usage(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(ExitStatus::kWrongCommandLine, fmt::format(message, std::forward<Args>(args)...));
}

[[noreturn]] void fail_internally(const char* expectation, const std::source_location& where);

// For our own mistakes, never for input. Active in every build.
inline void ensure(bool holds, const char* expectation,
                   const std::source_location& where = std::source_location::current()) {
  if (!holds) fail_internally(expectation, where);
}

}  // namespace tic
