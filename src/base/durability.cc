#include "base/durability.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/file_failure.h"
#include "base/process/activity.h"
#include "base/text.h"

namespace tic {
namespace {

// A writer holds its lock until it dies, on whichever machine or in whichever container it runs.
void remove_unless_locked(const fs::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0) ::unlink(file.c_str());
  ::close(descriptor);
}

}  // namespace

void sync_to_disk(const fs::path& path) {
  const Activity activity("syncing", path.native());
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    if (is_transient(errno)) fail_to("sync", path);
    return;
  }
  int code = ::fsync(descriptor) == 0 ? 0 : errno;
  if (::close(descriptor) != 0 && code == 0) code = errno;
  const bool is_unsupported = code == EINVAL || code == ENOTSUP;
  if (code != 0 && !is_unsupported) fail_to("sync", path, code);
}

fs::path partial_path_for(const fs::path& path) {
  return path.parent_path() / fmt::format(".{}.{}.partial", path.filename().string(), ::gettid());
}

std::optional<std::string> target_of_partial(const fs::path& file) {
  if (file.extension() != ".partial") return std::nullopt;
  const std::string thread = file.stem().extension();
  const std::string hidden_name = file.stem().stem();
  if (thread.empty() || !parse_number<int>(thread.substr(1)) || !hidden_name.starts_with('.')) {
    return std::nullopt;
  }
  return hidden_name.substr(1);
}

bool is_still_at(const fs::path& path, int descriptor) {
  struct stat named{};
  struct stat opened{};
  return ::stat(path.c_str(), &named) == 0 && ::fstat(descriptor, &opened) == 0 &&
         named.st_ino == opened.st_ino;
}

void remove_abandoned_partials(const fs::path& path) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const Activity activity("listing", folder.native());
  const std::string name = path.filename();
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    if (target_of_partial(*entry) == name) remove_unless_locked(*entry);
  }
}

}  // namespace tic
