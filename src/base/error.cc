#include "base/error.h"

namespace tic {

Error::Error(ExitStatus status, const std::string& message)
    : std::runtime_error(message), status_(status) {}

void fail_internally(const char* expectation, const std::source_location& where) {
  fail("internal error at {}:{}: expected that {}. Please report this, with your command line",
       where.file_name(), where.line(), expectation);
}

}  // namespace tic
