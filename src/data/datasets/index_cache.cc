#include "data/datasets/index_cache.h"

#include <cstring>
#include <string_view>

#include "base/error.h"
#include "base/file_version.h"
#include "io/records/tfrecord.h"

// A cache file is two TFRecords, for their checksums: the key, then the entries as they lie in
// memory.
namespace tic {
namespace {

// Raise it when IndexEntry changes, or what indexing accepts.
constexpr int kIndexVersion = 2;

}  // namespace

CacheSlot cache_slot_for(const InputFile& shard, const RecordKeys& keys) {
  if (cache_folder().empty()) return {};
  const auto [path, size, modified, changed] = version_of(shard);
  return {.file = cache_folder() / "record_indexes" / cache_name_for(path),
          .key = fmt::format("{} {} {} {} {}\n{}\n{}", kIndexVersion, size, modified, changed, path,
                             keys.image, keys.labels.front())};
}

std::optional<std::vector<IndexEntry>> load_cached_index(const CacheSlot& slot) {
  try {
    const InputFile file(slot.file);
    const Record key = read_record(file, 0);
    if (key.data != slot.key) return std::nullopt;
    const std::string bytes = read_record(file, key.end).data;
    std::vector<IndexEntry> entries(bytes.size() / sizeof(IndexEntry));
    if (entries.empty()) return std::nullopt;
    std::memcpy(entries.data(), bytes.data(), entries.size() * sizeof(IndexEntry));
    return entries;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void save_cached_index(const CacheSlot& slot, const std::vector<IndexEntry>& entries) {
  if (slot.file.empty()) return;
  const std::string_view bytes(reinterpret_cast<const char*>(entries.data()),
                               entries.size() * sizeof(IndexEntry));
  try {
    make_folders(slot.file.parent_path());
    write_file(slot.file, frame_record(slot.key) + frame_record(bytes));
  } catch (const Error&) {
    return;  // A full or read-only home folder: the next run reads the shard again.
  }
}

}  // namespace tic
