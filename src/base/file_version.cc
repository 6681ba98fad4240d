#include "base/file_version.h"

#include <system_error>

#include "base/file_failure.h"
#include "base/random.h"

namespace tic {

FileVersion version_of(const InputFile& file) {
  std::error_code error;
  const fs::path path = fs::canonical(file.path(), error);
  if (error) fail_to("read", file.path(), error.value());
  const fs::file_time_type modified = fs::last_write_time(path, error);
  if (error) fail_to("read", file.path(), error.value());
  return {path, file.size(), modified.time_since_epoch().count()};
}

std::string cache_name_for(const std::string& path) {
  return fmt::format("{:016x}", stable_hash(path));
}

}  // namespace tic
