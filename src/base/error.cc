#include "base/error.h"

namespace tic {
namespace {

// Messages quote what files hold, and what() would end at a zero byte.
std::string with_zeros_shown(const std::string& message) {
  std::string shown;
  for (const char byte : message) shown += byte == '\0' ? "\\000" : std::string(1, byte);
  return shown;
}

}  // namespace

Error::Error(ExitStatus status, const std::string& message)
    : std::runtime_error(with_zeros_shown(message)), status_(status) {}

void fail_internally(const char* expectation, const std::source_location& where) {
  fail("internal error at {}:{}: expected that {}. Please report this, with your command line",
       where.file_name(), where.line(), expectation);
}

}  // namespace tic
