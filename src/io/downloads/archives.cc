#include "io/downloads/archives.h"

#include <algorithm>
#include <string>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/crc32c.h"
#include "io/downloads/cache.h"
#include "io/downloads/unpack.h"

namespace tic {
namespace {

// By content, since an archive may be replaced by another of the same size and time. Reading it
// costs about as much as reading the checkpoint.
std::string identity_of(const fs::path& archive) {
  constexpr int64_t kBytesPerChecksum = 4 << 20;
  const InputFile file(archive);
  std::string identity = std::to_string(file.size());
  for (int64_t offset = 0; offset < file.size(); offset += kBytesPerChecksum) {
    const int64_t count = std::min(kBytesPerChecksum, file.size() - offset);
    identity += fmt::format(" {}", crc32c(file.read(offset, count)));
  }
  return identity;
}

// Those nearest the top. What lies below them is a copy or an export.
void add_folders_with_checkpoints(const fs::path& folder, std::vector<std::string>& found) {
  if (!checkpoints_in(folder).empty()) return found.push_back(folder);
  for (const std::string& name : list_folder(folder).folders) {
    add_folders_with_checkpoints(folder / name, found);
  }
}

std::vector<std::string> require_folders_with_checkpoints(const fs::path& top,
                                                          const fs::path& archive) {
  std::vector<std::string> folders;
  add_folders_with_checkpoints(top, folders);
  if (folders.empty()) {
    fail("there is no checkpoint in {}, which holds {}. Check --checkpoint_path", archive.string(),
         describe_contents(top));
  }
  return folders;
}

// Only an archive that holds a checkpoint is kept.
fs::path unpacked(const fs::path& archive) {
  fs::path folder = cache_entry("archives", identity_of(archive));
  remove_abandoned_claims(folder.parent_path());
  if (is_folder(folder)) return folder;
  const CacheClaim claim(folder);
  if (is_folder(folder)) return folder;

  log_info("Unpacking {}", archive.string());
  fs::remove_all(claim.partial());
  try {
    unpack(archive, claim.partial());
    require_folders_with_checkpoints(claim.partial(), archive);
    claim.land();
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(claim.partial(), ignored);
    throw;
  }
  return folder;
}

}  // namespace

fs::path checkpoint_in_archive(const fs::path& archive) {
  const std::vector<std::string> folders =
      require_folders_with_checkpoints(unpacked(archive), archive);
  if (folders.size() > 1) {
    std::string choices;
    for (const std::string& folder : folders) {
      choices += "\n  --checkpoint_path=" + shell_quoted(folder);
    }
    fail("{} holds several checkpoints. Choose one:{}", archive.string(), choices);
  }
  return find_checkpoint(folders.front());
}

}  // namespace tic
