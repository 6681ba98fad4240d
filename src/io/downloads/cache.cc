#include "io/downloads/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "base/durability.h"
#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/random.h"

namespace tic {
namespace {

[[noreturn]] void fail_to_write(const fs::path& path, std::error_code error) {
  fail("cannot write {}: {}. Set XDG_CACHE_HOME to a folder with room, that you may write to",
       path.string(), error.message());
}

int open_lock_file(const fs::path& destination) {
  std::error_code error;
  fs::create_directories(destination.parent_path(), error);
  if (error) fail_to_write(destination, error);
  const int descriptor =
      ::open(hidden_beside(destination, "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) fail_to_write(destination, {errno, std::generic_category()});
  return descriptor;
}

// False where the file system has no locks, as on some clusters.
bool lock(int descriptor, const fs::path& destination) {
  if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) return false;
  log_info("Waiting for another job, which is fetching {}", destination.string());
  return ::flock(descriptor, LOCK_EX) == 0;
}

// The file goes first, so that whoever gets the lock next sees that it is out of date.
void release_lock(int descriptor, const fs::path& destination) {
  ::unlink(hidden_beside(destination, "lock").c_str());
  ::close(descriptor);
}

void remove_claim_unless_held(const fs::path& destination) {
  const fs::path lock_file = hidden_beside(destination, "lock");
  const int descriptor = ::open(lock_file.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return;
  if (::flock(descriptor, LOCK_EX | LOCK_NB) != 0 || !is_still_at(lock_file, descriptor)) {
    ::close(descriptor);
    return;
  }
  std::error_code ignored;
  fs::remove_all(hidden_beside(destination, "partial"), ignored);
  release_lock(descriptor, destination);
}

}  // namespace

fs::path cache_entry(std::string_view section, std::string_view key) {
  if (cache_folder().empty()) {
    fail("there is no folder to keep {} in, as HOME is not set. Set XDG_CACHE_HOME", section);
  }
  return cache_folder() / section / fmt::format("{:016x}", stable_hash(key));
}

fs::path hidden_beside(const fs::path& path, std::string_view suffix) {
  return path.parent_path() / fmt::format(".{}.{}", path.filename().string(), suffix);
}

CacheLock::CacheLock(fs::path destination)
    : destination_(std::move(destination)), partial_(hidden_beside(destination_, "partial")) {
  take_lock();
  // With no lock, each job works apart, and the first to finish wins.
  if (!is_locked_) partial_ += fmt::format("-{}", std::random_device()());
}

CacheLock::~CacheLock() {
  std::error_code ignored;
  if (!is_locked_) fs::remove_all(partial_, ignored);  // No later job would know its name.
  release_lock(descriptor_, destination_);
}

void CacheLock::take_lock() {
  while (true) {
    descriptor_ = open_lock_file(destination_);
    is_locked_ = lock(descriptor_, destination_);
    if (!is_locked_ || is_still_at(hidden_beside(destination_, "lock"), descriptor_)) return;
    ::close(descriptor_);
  }
}

void CacheLock::commit() const {
  sync_to_disk(partial_);
  std::error_code error;
  fs::rename(partial_, destination_, error);
  if (error && !is_folder(destination_)) fail_to_write(destination_, error);
  fs::remove_all(partial_, error);
  sync_to_disk(destination_.parent_path());
}

void remove_abandoned_partials_in(const fs::path& folder) {
  std::error_code if_absent;
  for (const fs::path& file : fs::directory_iterator(folder, if_absent)) {
    if (file.extension() != ".lock") continue;
    remove_claim_unless_held(folder / file.stem().string().substr(1));
  }
}

}  // namespace tic
