#include "base/error.h"

#include "base/printable.h"
#include "base/secrets.h"

namespace tic {

// Messages quote what files hold, and what() would end at a zero byte.
Error::Error(ExitStatus status, const std::string& message)
    : std::runtime_error(printable(redact_urls(message))), status_(status) {}

void fail_internally(const char* expectation, const std::source_location& where) {
  fail("internal error at {}:{}: expected that {}. Please report this, with your command line",
       where.file_name(), where.line(), expectation);
}

}  // namespace tic
