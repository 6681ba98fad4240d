#include "downloads/archives.h"

#include <string>
#include <vector>

#include "base/error.h"
#include "base/file_version.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "downloads/cache.h"
#include "downloads/unpack.h"
#include "formats/checkpoint_files.h"
#include "formats/checkpoint_state.h"

namespace tic {
namespace {

// An archive that is replaced under the same name gets another folder.
std::string identity_of(const fs::path& archive) {
  const auto [path, size, modified] = version_of(InputFile(archive));
  return fmt::format("{} {} {}", path, size, modified);
}

fs::path unpacked(const fs::path& archive) {
  fs::path folder = cache_entry("archives", identity_of(archive));
  if (is_folder(folder)) return folder;
  const CacheClaim claim(folder);
  if (is_folder(folder)) return folder;

  log_info("Unpacking {}", archive.string());
  fs::remove_all(claim.partial());
  try {
    unpack(archive, claim.partial());
  } catch (const Error&) {
    fs::remove_all(claim.partial());
    throw;
  }
  claim.land();
  return folder;
}

// Those nearest the top. What lies below them is a copy or an export.
void add_folders_with_checkpoints(const fs::path& folder, std::vector<std::string>& found) {
  if (!checkpoints_in(folder).empty()) return found.push_back(folder);
  for (const std::string& name : list_folder(folder).folders) {
    add_folders_with_checkpoints(folder / name, found);
  }
}

}  // namespace

fs::path checkpoint_in_archive(const fs::path& archive) {
  const fs::path top = unpacked(archive);
  std::vector<std::string> folders;
  add_folders_with_checkpoints(top, folders);
  if (folders.empty()) {
    fail("there is no checkpoint in {}, which holds {}. Check --checkpoint_path", archive.string(),
         describe_contents(top));
  }
  if (folders.size() > 1) {
    fail("{} holds several checkpoints. Choose one:\n  --checkpoint_path={}", archive.string(),
         join(folders, "\n  --checkpoint_path="));
  }
  return find_checkpoint(folders.front());
}

}  // namespace tic
