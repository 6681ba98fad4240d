#include "base/output_files.h"

#include <algorithm>
#include <system_error>

#include "base/error.h"

namespace tic {

void require_replaceable(const fs::path& path, const IsOwnOutput& is_own, std::string_view cure) {
  std::error_code if_absent;
  if (fs::is_symlink(path, if_absent)) {
    fail("{} is a link, which would be replaced by a file. {}", path.string(), cure);
  }
  require_file_or_nothing(path);
  if (!fs::exists(path, if_absent)) return;

  constexpr int64_t kBytesLookedAt = 1024;
  const InputFile file(path);
  if (file.size() == 0 || is_own(file.read(0, std::min(file.size(), kBytesLookedAt)))) return;
  fail("{} exists, and this command did not write it. {}, or move that file away", path.string(),
       cure);
}

}  // namespace tic
