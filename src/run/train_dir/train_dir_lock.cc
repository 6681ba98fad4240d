#include "run/train_dir/train_dir_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>
#include <tuple>

#include "base/durability.h"
#include "base/error.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"

namespace tic {
namespace {

// A job that was just killed holds the lock until the system has cleared it away.
constexpr int kAttempts = 20;
constexpr std::chrono::milliseconds kPause{50};

// The name only serves another job's error message, so a failure does not matter.
void write_own_name(int descriptor) {
  utsname system{};
  uname(&system);
  const std::string name = fmt::format("process {} on {}\n", ::getpid(), system.nodename);
  std::ignore = ::ftruncate(descriptor, 0);
  std::ignore = ::write(descriptor, name.data(), name.size());
}

}  // namespace

TrainDirLock::TrainDirLock(const fs::path& folder) : file_(folder / ".train.lock") {
  make_folders(folder);
  sync_to_disk(folder / "..");
  for (int attempt = 1; !try_to_take(); ++attempt) {
    if (attempt == kAttempts) {
      fail("{} is in use by another training job ({}). Stop that one, or choose a new --train_dir",
           folder.string(), trim(read_file(file_)));
    }
    std::this_thread::sleep_for(kPause);
  }
  write_own_name(descriptor_);
}

TrainDirLock::~TrainDirLock() {
  ::unlink(file_.c_str());
  ::close(descriptor_);
}

bool TrainDirLock::try_to_take() {
  const Activity activity("locking", file_.native());
  descriptor_ = ::open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    const std::string reason = std::generic_category().message(errno);
    fail(
        "cannot write to {}: {}. Check its permissions and its room, or choose another --train_dir",
        file_.parent_path().string(), reason);
  }
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
    // The last holder may have removed the file since we opened it.
    if (is_still_at(file_, descriptor_)) return true;
  } else if (errno != EWOULDBLOCK) {
    log_warning("The file system of {} has no locks, so nothing keeps a second job out of it",
                file_.parent_path().string());
    return true;
  }
  ::close(descriptor_);
  return false;
}

}  // namespace tic
