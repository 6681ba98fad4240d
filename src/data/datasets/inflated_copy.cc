#include "data/datasets/inflated_copy.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <string>
#include <system_error>

#include "base/error.h"
#include "base/file_version.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/random.h"
#include "io/records/compressed_records.h"

namespace tic {
namespace {

constexpr size_t kBytesPerWrite = 1 << 20;

// An unfinished copy that has not grown for so long was left by a run that was killed.
constexpr auto kAbandonedAfter = std::chrono::minutes(10);

bool can_write_in(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return !error && ::access(folder.c_str(), W_OK) == 0;
}

// Checks the owner and mode, since another user may have made a folder of that name first.
bool make_private_folder(const fs::path& folder) {
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return ::lstat(folder.c_str(), &status) == 0 && (status.st_mode & ACCESSPERMS) == S_IRWXU &&
         S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

fs::path folder_of_copies(const fs::path& shard) {
  fs::path cache = cache_folder() / "inflated_records";
  if (!cache_folder().empty() && can_write_in(cache)) return cache;

  std::error_code error;
  fs::path fallback =
      fs::temp_directory_path(error) / fmt::format("train_image_classifier-{}", ::geteuid());
  if (!error && make_private_folder(fallback)) return fallback;
  fail(
      "{} is compressed, and there is no folder in which to inflate it. Set XDG_CACHE_HOME to one "
      "that can be written",
      shard.string());
}

// Another run may be writing the same copy just now, under a hidden name.
void remove_leftovers(const fs::path& copy) {
  const auto cutoff = fs::file_time_type::clock::now() - kAbandonedAfter;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(copy.parent_path(), ignored)) {
    const bool is_in_use = entry.path().filename().string().starts_with('.') &&
                           entry.last_write_time(ignored) > cutoff;
    if (entry.path() != copy && !is_in_use) fs::remove(entry.path(), ignored);
  }
}

// GZIP and ZLIB end in a checksum of all that they hold. The change time would not do: machines
// that share a cache, each with its own copy of the shard, would remove each other's inflated one.
uint64_t hash_of_end(const InputFile& shard) {
  constexpr int64_t kBytesHashed = 4096;
  const int64_t count = std::min(shard.size(), kBytesHashed);
  return stable_hash(shard.read(shard.size() - count, count));
}

void write_inflated(const InputFile& shard, const fs::path& copy) {
  AtomicFile file(copy);
  std::string pending;
  inflate_records(shard, [&](std::string_view bytes) {
    pending += bytes;
    if (pending.size() < kBytesPerWrite) return;
    file.write(pending);
    pending.clear();
  });
  file.write(pending);
  file.commit();
}

}  // namespace

fs::path inflated_copy(const InputFile& shard) {
  const FileVersion version = version_of(shard);
  const fs::path folder = folder_of_copies(shard.path());
  fs::path copy = folder / cache_name_for(version.path) /
                  fmt::format("{}_{}_{:016x}", version.size, version.modified, hash_of_end(shard));
  if (is_file(copy)) return copy;

  static std::once_flag logged;
  std::call_once(logged, [&] {
    log_info("Inflating compressed records into {}, for later runs too (XDG_CACHE_HOME moves it)",
             folder.string());
  });
  make_folders(copy.parent_path());
  remove_leftovers(copy);
  write_inflated(shard, copy);
  return copy;
}

}  // namespace tic
