#pragma once

#include <cerrno>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/fs.h"

namespace tic {

// A failed system call on a file, as opposed to invalid contents.
class FileFailure : public Error {
 public:
  FileFailure(int code, const std::string& message)
      : Error(ExitStatus::kFailed, message), code_(code) {}

  int code() const { return code_; }  // An errno.

 private:
  int code_;
};

// "cannot read a.txt: Input/output error. Check the disk"
[[noreturn]] void fail_to(std::string_view action, const fs::path& path, int code = errno);

// Whether the fault is that of a disk, a network or a busy system, and not of the path. A file that
// is left out for such a fault would be there the next time.
bool is_transient(int code);
bool is_transient(const Error& error);

}  // namespace tic
