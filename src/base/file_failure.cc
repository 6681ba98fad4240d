#include "base/file_failure.h"

#include <algorithm>
#include <system_error>

namespace tic {
namespace {

constexpr int kFaultsOfAPath[] = {ENOENT, ENOTDIR, EISDIR, ELOOP, ENAMETOOLONG,
                                  EACCES, EPERM,   EINVAL, ENXIO, EILSEQ};

std::string_view cure_for(int code) {
  if (code == ENOSPC || code == EDQUOT) return "Free some space, or choose another folder";
  if (code == EFBIG) return "Raise the limit on file sizes, with ulimit -f";
  if (code == EACCES || code == EROFS || code == EPERM) return "Check its permissions";
  if (code == EMFILE) return "Raise the limit on open files, with ulimit -n";
  if (code == EIO) return "Check the disk";
  if (code == ESTALE || code == ENOTCONN || code == ETIMEDOUT) return "Check the mount";
  return "Check the path";
}

}  // namespace

void fail_to(std::string_view action, const fs::path& path, int code) {
  throw FileFailure(code, fmt::format("cannot {} {}: {}. {}", action, path.string(),
                                      std::generic_category().message(code), cure_for(code)));
}

bool is_transient(int code) { return std::ranges::count(kFaultsOfAPath, code) == 0; }

bool is_transient(const Error& error) {
  const auto* failure = dynamic_cast<const FileFailure*>(&error);
  return failure != nullptr && is_transient(failure->code());
}

}  // namespace tic
