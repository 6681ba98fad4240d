#include "base/file_version.h"

#include <sys/stat.h>

#include <system_error>

#include "base/file_failure.h"
#include "base/random.h"

namespace tic {
namespace {

// Unsigned, so that a time centuries away wraps.
uint64_t nanoseconds_of(timespec time) {
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

FileVersion version_of(const InputFile& file) {
  std::error_code error;
  const fs::path path = fs::canonical(file.path(), error);
  if (error) fail_to("read", file.path(), error.value());
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) fail_to("read", file.path());
  return {path, file.size(), nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim)};
}

bool has_settled(const timespec& time_of_change) {
  constexpr int kSecondsToSettle = 2;
  return time_of_change.tv_sec + kSecondsToSettle < std::time(nullptr);
}

std::string cache_name_for(const std::string& path) {
  return fmt::format("{:016x}", stable_hash(path));
}

}  // namespace tic
