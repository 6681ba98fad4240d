#include "data/datasets/record_index.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/process/activity.h"
#include "base/process/machine.h"
#include "base/progress.h"
#include "data/datasets/index_cache.h"
#include "data/datasets/inflated_copy.h"
#include "io/records/compressed_records.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

// More files at once only make a disk seek.
constexpr int kMaxThreads = 16;

// A bar over the bytes of all the files, which any thread may advance.
class SharedProgress {
 public:
  explicit SharedProgress(const std::vector<fs::path>& paths)
      : bar_("Indexing records", total_size(paths)) {}

  void advance(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    done_ += bytes;
    bar_.update(done_);
  }

 private:
  static int64_t total_size(const std::vector<fs::path>& paths) {
    int64_t total = 0;
    for (const fs::path& path : paths) {
      const Activity activity("looking at", path.native());
      std::error_code error;  // Indexing reports it.
      const uintmax_t bytes = fs::file_size(path, error);
      if (!error) total += bytes;
    }
    return total;
  }

  std::mutex mutex_;
  ProgressBar bar_;
  int64_t done_ = 0;
};

void clear_indexes(IndexedShard& shard) {
  for (std::vector<IndexEntry>& entries : shard.indexes) entries.clear();
}

// Calls `advance` with each record's bytes.
void scan(const InputFile& file, const RecordKeys& keys,
          const std::function<void(int64_t)>& advance, IndexedShard& shard) {
  std::vector<std::string> first_errors(keys.labels.size());
  for (int64_t offset = 0; offset < file.size();) {
    const Record record = read_record_even_if_damaged(file, offset);
    const RecordLocation location{shard.path, std::ssize(shard.entries())};
    for (size_t head = 0; head < keys.labels.size(); ++head) {
      IndexEntry& entry = shard.indexes[head].emplace_back(IndexEntry{offset});
      try {
        entry.label = stored_label(record, location, keys.of_head(head));
      } catch (const BadExample& error) {
        if (first_errors[head].empty()) first_errors[head] = error.what();
      }
    }
    advance(record.end - offset);
    offset = record.end;
  }
  const auto is_bad = [](IndexEntry entry) { return entry.label == kNoLabel; };
  for (size_t head = 0; head < keys.labels.size(); ++head) {
    if (!first_errors[head].empty() && std::ranges::all_of(shard.entries(head), is_bad)) {
      clear_indexes(shard);
      fail("{}", first_errors[head]);
    }
    shard.indexes[head].shrink_to_fit();
  }
}

std::vector<CacheSlot> cache_slots_for(const InputFile& file, const RecordKeys& keys) {
  std::vector<CacheSlot> slots;
  for (size_t head = 0; head < keys.labels.size(); ++head) {
    CacheSlot& slot = slots.emplace_back(cache_slot_for(file, keys.of_head(head)));
    if (head > 0 && !slot.file.empty()) slot.file += fmt::format("-{}", head);
  }
  return slots;
}

// Loads every head's index, or none.
bool load_indexes(const std::vector<CacheSlot>& slots, IndexedShard& shard) {
  for (size_t head = 0; head < slots.size(); ++head) {
    auto cached = load_cached_index(slots[head]);
    if (!cached || (head > 0 && cached->size() != shard.entries().size())) {
      clear_indexes(shard);
      return false;
    }
    shard.indexes[head] = std::move(*cached);
  }
  return true;
}

void index_shard(const RecordKeys& keys, SharedProgress& progress, IndexedShard& shard) {
  std::optional<InputFile> file(shard.path);
  const int64_t stored_bytes = file->size();
  std::vector<CacheSlot> slots = cache_slots_for(*file, keys);
  bool is_cached = load_indexes(slots, shard);

  // Only plain files are indexed, so a shard with an index is not even looked into.
  if (!is_cached && is_compressed(*file)) {
    shard.plain_file = inflated_copy(*file);
    file.emplace(shard.plain_file);
    slots = cache_slots_for(*file, keys);
    is_cached = load_indexes(slots, shard);
  }
  if (is_cached) return progress.advance(stored_bytes);

  const double scale = static_cast<double>(stored_bytes) / std::max<int64_t>(file->size(), 1);
  scan(*file, keys, [&](int64_t bytes) { progress.advance(std::lround(bytes * scale)); }, shard);
  for (size_t head = 0; head < slots.size(); ++head) {
    save_cached_index(slots[head], shard.entries(head));
  }
}

// Tasks start in order and none starts after a failure, so the same one is always reported.
void run_in_parallel(size_t count, const std::function<void(size_t)>& task) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
        next = count;
      }
    }
  };

  std::vector<std::jthread> threads(std::min(available_cores(), kMaxThreads));
  for (std::jthread& thread : threads) thread = std::jthread(work);
  for (std::jthread& thread : threads) thread.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace

std::vector<IndexedShard> index_shards(const std::vector<fs::path>& paths, const RecordKeys& keys,
                                       OnDamage on_damage) {
  std::vector<IndexedShard> shards(paths.size());
  SharedProgress progress(paths);
  run_in_parallel(paths.size(), [&](size_t i) {
    const Activity activity("indexing", paths[i].native());
    shards[i] = {.path = paths[i], .plain_file = paths[i]};
    shards[i].indexes.resize(keys.labels.size());
    try {
      index_shard(keys, progress, shards[i]);
    } catch (const Error& error) {
      if (on_damage == OnDamage::kFail) throw;
      shards[i].damage = error.what();
    }
  });
  return shards;
}

}  // namespace tic
