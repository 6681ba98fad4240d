#include "base/files.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "base/durability.h"
#include "base/error.h"
#include "base/file_failure.h"
#include "base/process/activity.h"
#include "base/version.h"

namespace tic {
namespace {

constexpr mode_t kAnyoneReadsAndWrites = 0666;  // The umask narrows it.

// Limits each read or write, so that the watchdog sees progress on a slow disk.
constexpr int64_t kMaxBytesPerCall = 32 << 20;

// Returns false with errno set.
bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

int open_file(const fs::path& path, int flags) {
  const Activity activity("opening", path.native());
  return ::open(path.c_str(), flags | O_CLOEXEC, kAnyoneReadsAndWrites);
}

// Until it is locked, another process may take it for abandoned and remove it. Where the file
// system has no locks, none does.
int create_partial_file(const fs::path& partial, const fs::path& target) {
  constexpr int kAttempts = 3;
  require_file_or_nothing(target);
  for (int attempt = 1;; ++attempt) {
    const int descriptor = open_file(partial, O_WRONLY | O_CREAT | O_TRUNC);
    if (descriptor < 0) fail_to("write", target);
    const bool was_removed = ::flock(descriptor, LOCK_EX) == 0 && !is_still_at(partial, descriptor);
    if (!was_removed || attempt == kAttempts) return descriptor;
    ::close(descriptor);
  }
}

// The home folder of the named user, or of the current user if the name is empty.
std::optional<std::string> home_of(const std::string& user) {
  if (user.empty()) {
    const char* home = std::getenv("HOME");
    return home != nullptr ? std::optional<std::string>(home) : std::nullopt;
  }
  constexpr size_t kRoomForAnEntry = 1 << 16;
  std::vector<char> room(kRoomForAnEntry);
  passwd entry{};
  passwd* found = nullptr;
  ::getpwnam_r(user.c_str(), &entry, room.data(), room.size(), &found);
  return found != nullptr ? std::optional<std::string>(found->pw_dir) : std::nullopt;
}

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
InputFile::InputFile(fs::path path)
    : path_(std::move(path)), descriptor_(open_file(path_, O_RDONLY | O_NONBLOCK)) {
  if (descriptor_ < 0) fail_to("read", path_);
  struct stat status{};
  const int code = ::fstat(descriptor_, &status) == 0 ? 0 : errno;
  if (code != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    if (code != 0) fail_to("read", path_, code);
    fail("cannot read {}: it is {}. Check the path", path_.string(),
         S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
  }
  size_ = status.st_size;
}

InputFile::~InputFile() { ::close(descriptor_); }

void InputFile::check_range(int64_t offset, int64_t count) const {
  if (offset < 0 || count < 0 || offset > size_ || count > size_ - offset) {
    fail("{} is cut short: it has {} bytes, but {} are needed from byte {}. Copy it again",
         path_.string(), size_, count, offset);
  }
}

void InputFile::read_into(int64_t offset, int64_t count, void* destination) const {
  check_range(offset, count);
  for (int64_t done = 0; done < count;) {
    const Activity activity("reading", path_.native());
    const ssize_t got = ::pread(descriptor_, static_cast<char*>(destination) + done,
                                std::min(count - done, kMaxBytesPerCall), offset + done);
    if (got < 0 && errno != EINTR) fail_to("read", path_);
    if (got == 0) fail("{} shrank while it was being read. Start again", path_.string());
    if (got > 0) done += got;
  }
}

std::string InputFile::read(int64_t offset, int64_t count) const {
  check_range(offset, count);
  std::string bytes(count, '\0');
  read_into(offset, count, bytes.data());
  return bytes;
}

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)),
      temporary_path_(partial_path_for(path_)),
      descriptor_(create_partial_file(temporary_path_, path_)) {}

AtomicFile::~AtomicFile() {
  ::close(descriptor_);
  if (!temporary_path_.empty()) ::unlink(temporary_path_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const Activity activity("writing", path_.native());
    const int64_t room = kMaxBytesPerCall - ::lseek(descriptor_, 0, SEEK_CUR) % kMaxBytesPerCall;
    const std::string_view part = bytes.substr(0, room);
    if (!write_all(descriptor_, part)) fail_to("write", path_);
    // Otherwise all of a large file would go to the disk in commit()'s one call.
    if (part.size() == room && ::fsync(descriptor_) != 0) fail_to("write", path_);
    bytes.remove_prefix(part.size());
  }
}

void AtomicFile::commit() {
  const Activity activity("writing", path_.native());
  if (::fsync(descriptor_) != 0) fail_to("write", path_);
  // Closing a duplicate reports a failed write too, and keeps the lock until after the rename.
  if (::close(::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0)) != 0) fail_to("write", path_);
  if (::rename(temporary_path_.c_str(), path_.c_str()) != 0) fail_to("write", path_);
  temporary_path_.clear();
  sync_to_disk(path_.has_parent_path() ? path_.parent_path() : ".");
}

void require_file_or_nothing(const fs::path& path) {
  std::error_code if_absent;
  const fs::file_status status = fs::status(path, if_absent);
  if (!fs::exists(status) || fs::is_regular_file(status)) return;
  fail("cannot write {}: it is {}. Choose another path", path.string(),
       fs::is_directory(status) ? "a folder" : "a device, a pipe or a socket");
}

std::string read_file(const fs::path& path) {
  const InputFile file(path);
  return file.read(0, file.size());
}

void write_file(const fs::path& path, std::string_view contents) {
  remove_abandoned_partials(path);
  AtomicFile file(path);
  file.write(contents);
  file.commit();
}

void append_to_file(const fs::path& path, std::string_view contents) {
  const int descriptor = open_file(path, O_WRONLY | O_CREAT | O_APPEND);
  if (descriptor < 0) fail_to("write", path);
  const Activity activity("writing", path.native());
  const off_t size_before = ::lseek(descriptor, 0, SEEK_END);
  int code = write_all(descriptor, contents) ? 0 : errno;
  if (::close(descriptor) != 0 && code == 0) code = errno;
  if (code == 0) return;
  // Undo the partial write, which would corrupt the records after it.
  std::ignore = ::truncate(path.c_str(), size_before);
  fail_to("write", path, code);
}

void make_folders(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_to("make the folder", path, error.value());
}

std::string expand_home(std::string_view path) {
  if (!path.starts_with('~')) return std::string(path);
  const size_t slash = std::min(path.find('/'), path.size());
  const std::optional<std::string> home = home_of(std::string(path.substr(1, slash - 1)));
  return home ? *home + std::string(path.substr(slash)) : std::string(path);
}

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != '\0') return fs::path(cache) / kProgramName;
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home != '\0') return fs::path(home) / ".cache" / kProgramName;
  return {};
}

}  // namespace tic
