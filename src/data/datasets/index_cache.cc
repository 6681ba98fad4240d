#include "data/datasets/index_cache.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file_version.h"
#include "io/bytes.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"

// A cache file is TFRecords, for their checksums: the key, each array as it lies in memory, and an
// Example with the texts.
namespace tic {
namespace {

// Raise it when the arrays change, or what indexing accepts.
constexpr int kIndexVersion = 3;

template <typename T>
std::string framed_array(const std::vector<T>& array) {
  return frame_record(array_to_bytes(array));
}

template <typename T>
void unpack_array(const std::string& bytes, std::vector<T>& array) {
  array = array_from_bytes<T>(bytes);
}

}  // namespace

CacheSlot cache_slot_for(const InputFile& shard, const RecordKeys& keys) {
  if (cache_folder().empty()) return {};
  const auto [path, size, modified, changed] = version_of(shard);
  return {.file = cache_folder() / "record_indexes" / cache_name_for(path),
          .key = fmt::format("{} {} {} {} {}\n{}\n{}", kIndexVersion, size, modified, changed, path,
                             keys.image, keys.labels.front())};
}

bool load_cached_index(const CacheSlot& slot, size_t head, IndexedShard& shard) {
  try {
    const InputFile file(slot.file);
    int64_t offset = 0;
    const auto next = [&] {
      Record record = read_record(file, offset);
      offset = record.end;
      return std::move(record.data);
    };
    if (next() != slot.key) return false;
    LabelIndex& labels = shard.labels[head];
    unpack_array(next(), shard.offsets);
    unpack_array(next(), shard.checks);
    unpack_array(next(), labels.entries);
    unpack_array(next(), labels.values);
    std::optional<Example> texts = parse_example(next());
    if (!texts) return false;
    labels.texts = std::get<std::vector<std::string>>(std::move((*texts)["texts"]));
    return shard.size() > 0 && shard.labels.front().entries.size() == shard.offsets.size();
  } catch (const Error&) {
    return false;
  }
}

void save_cached_index(const CacheSlot& slot, size_t head, const IndexedShard& shard) {
  if (slot.file.empty()) return;
  const LabelIndex& labels = shard.labels[head];
  try {
    make_folders(slot.file.parent_path());
    write_file(slot.file, frame_record(slot.key) + framed_array(shard.offsets) +
                              framed_array(shard.checks) + framed_array(labels.entries) +
                              framed_array(labels.values) +
                              frame_record(serialize_example({{"texts", labels.texts}})));
  } catch (const Error&) {
    return;  // A full or read-only home folder: the next run reads the shard again.
  }
}

}  // namespace tic
