// Stands in for the C library's calls on files, through LD_PRELOAD. TIC_DISK_FAULT is
// "ACTION CALL PATH_PART [N]". CALL is pread, write, fsync, rename, remove or any of these, or
// else stat or close. The fault strikes where the file's path contains PATH_PART. The actions:
//   kill   SIGKILL at the Nth such call, or halfway through it if it is a write
//   hang   waits for as long as the working folder has a file named "trouble"
//   fail   fails with errno N for as long, after half of the bytes if it is a write
//   slow   takes N milliseconds
//   trace  logs the call and its file's name

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <thread>

namespace {

namespace fs = std::filesystem;

struct Fault {
  std::string action;
  std::string call;
  std::string path_part;
  int number = 0;
};

Fault read_fault() {
  const char* text = std::getenv("TIC_DISK_FAULT");
  Fault fault;
  std::istringstream(text != nullptr ? text : "") >> fault.action >> fault.call >>
      fault.path_part >> fault.number;
  return fault;
}

// Never destroyed, since calls may come while the process exits.
const Fault& fault() {
  static const auto* const instance = new Fault(read_fault());
  return *instance;
}

bool is_watched(const char* call) { return fault().call == call || fault().call == "any"; }

bool has_trouble() { return access("trouble", F_OK) == 0; }

// Returns whether the call is to end badly.
bool strikes(const char* call, const fs::path& path) {
  static std::atomic<int> calls = 0;
  if (!is_watched(call) || path.native().find(fault().path_part) == std::string::npos) return false;
  const std::string& action = fault().action;
  if (action == "trace") std::fprintf(stderr, "disk: %s %s\n", call, path.filename().c_str());
  if (action == "slow") std::this_thread::sleep_for(std::chrono::milliseconds(fault().number));
  if (action == "hang" && has_trouble()) {
    std::fputs("disk: hangs\n", stderr);
    while (has_trouble()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return (action == "kill" && ++calls == fault().number) || (action == "fail" && has_trouble());
}

bool strikes(const char* call, int descriptor) {
  if (!is_watched(call) || descriptor <= STDERR_FILENO) return false;
  std::error_code ignored;
  return strikes(call, fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored));
}

int end_badly() {
  if (fault().action == "kill") kill(getpid(), SIGKILL);
  errno = fault().number;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved.
extern "C" {

ssize_t pread(int descriptor, void* bytes, size_t count, off_t offset) {
  if (strikes("pread", descriptor)) return end_badly();
  const iovec room{bytes, count};
  return preadv(descriptor, &room, 1, offset);
}

ssize_t write(int descriptor, const void* bytes, size_t count) {
  const bool is_cut = strikes("write", descriptor);
  const iovec part{const_cast<void*>(bytes), is_cut ? count / 2 : count};
  const ssize_t written = writev(descriptor, &part, 1);
  return is_cut ? end_badly() : written;
}

// No test cuts the power, so none need wait for the real disk.
int fsync(int descriptor) { return strikes("fsync", descriptor) ? end_badly() : 0; }

int rename(const char* from, const char* to) noexcept {
  return strikes("rename", fs::path(to)) ? end_badly() : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int stat(const char* path, struct stat* status) noexcept {
  if (fault().call == "stat" && strikes("stat", fs::path(path))) return end_badly();
  return fstatat(AT_FDCWD, path, status, 0);
}

// As the system's does, it frees the descriptor even when it fails.
int close(int descriptor) {
  static const auto next_close = reinterpret_cast<int (*)(int)>(dlsym(RTLD_NEXT, "close"));
  const bool fails = fault().call == "close" && strikes("close", descriptor);
  const int result = next_close(descriptor);
  return fails ? end_badly() : result;
}

int remove(const char* path) noexcept {
  if (strikes("remove", fs::path(path))) return end_badly();
  if (unlink(path) == 0) return 0;
  return errno == EISDIR ? rmdir(path) : -1;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
