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
#include "base/random.h"
#include "data/datasets/index_cache.h"
#include "data/datasets/inflated_copy.h"
#include "data/datasets/tar_samples.h"
#include "data/datasets/unread_formats.h"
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
  shard.offsets.clear();
  shard.checks.clear();
  for (LabelIndex& index : shard.labels) index = {};
}

std::vector<LabelIndexBuilder> builders_for(IndexedShard& shard) {
  return {shard.labels.begin(), shard.labels.end()};
}

// `first_errors` has one for each head, which is empty if no record is bad.
void finish_scan(const std::vector<std::string>& first_errors, IndexedShard& shard) {
  const auto is_bad = [](LabelIndex::Entry entry) {
    return static_cast<LabelForm>(entry.form) == LabelForm::kBad;
  };
  for (size_t head = 0; head < shard.labels.size(); ++head) {
    LabelIndex& index = shard.labels[head];
    if (!first_errors[head].empty() && std::ranges::all_of(index.entries, is_bad)) {
      shard.is_unlabelled = !shard.checks.empty();
      clear_indexes(shard);
      fail("{}", first_errors[head]);
    }
    index.entries.shrink_to_fit();
    index.values.shrink_to_fit();
  }
  shard.offsets.shrink_to_fit();
}

// Calls `advance` with each record's bytes.
void scan_records(const InputFile& file, const RecordKeys& keys,
                  const std::function<void(int64_t)>& advance, IndexedShard& shard) {
  refuse_parquet(file);
  std::vector<LabelIndexBuilder> builders = builders_for(shard);
  std::vector<std::string> first_errors(keys.labels.size());
  for (int64_t offset = 0; offset < file.size();) {
    const Record record = read_record_even_if_damaged(file, offset);
    const RecordLocation location{shard.path, shard.size()};
    for (size_t head = 0; head < keys.labels.size(); ++head) {
      try {
        builders[head].add(stored_label(record, location, keys.of_head(head)));
      } catch (const BadExample& error) {
        builders[head].add_bad("");  // Reading the record tells why.
        if (first_errors[head].empty()) first_errors[head] = error.what();
      }
    }
    shard.offsets.push_back(offset);
    advance(record.end - offset);
    offset = record.end;
  }
  finish_scan(first_errors, shard);
}

// Reads the headers and the labels, and no picture.
void scan_samples(const InputFile& file, const RecordKeys& keys, IndexedShard& shard) {
  std::vector<LabelIndexBuilder> builders = builders_for(shard);
  std::vector<std::string> first_errors(keys.labels.size());
  for (const TarSample& sample : read_tar_samples(file)) {
    const TarEntry* entry = &sample.members.front().entry;
    for (size_t head = 0; head < keys.labels.size(); ++head) {
      try {
        entry = &picture_of_sample(sample, keys.image);
        builders[head].add(label_of_sample(file, sample, keys.labels[head]));
      } catch (const BadExample& error) {
        builders[head].add_bad(error.what());
        if (!first_errors[head].empty()) continue;
        first_errors[head] =
            with_stored_name(shard.location(shard.size()), entry->path) + ": " + error.what();
      }
    }
    shard.offsets.push_back(entry->start);
    shard.checks.push_back(tar_entry_check(*entry));
  }
  finish_scan(first_errors, shard);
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
    if (!load_cached_index(slots[head], head, shard)) {
      clear_indexes(shard);
      return false;
    }
  }
  return true;
}

void index_shard(ShardFormat format, const RecordKeys& keys, SharedProgress& progress,
                 IndexedShard& shard) {
  std::optional<InputFile> file(shard.path);
  const int64_t stored_bytes = file->size();
  std::vector<CacheSlot> slots = cache_slots_for(*file, keys);
  bool is_cached = load_indexes(slots, shard);

  // Only plain files are indexed, so a shard with an index is not even looked into.
  if (!is_cached && format == ShardFormat::kTfRecords && is_compressed(*file)) {
    shard.plain_file = inflated_copy(*file);
    file.emplace(shard.plain_file);
    slots = cache_slots_for(*file, keys);
    is_cached = load_indexes(slots, shard);
  }
  if (is_cached) return progress.advance(stored_bytes);

  if (format == ShardFormat::kWebDataset) {
    scan_samples(*file, keys, shard);
    progress.advance(stored_bytes);
  } else {
    const double scale = static_cast<double>(stored_bytes) / std::max<int64_t>(file->size(), 1);
    const auto advance = [&](int64_t bytes) { progress.advance(std::lround(bytes * scale)); };
    scan_records(*file, keys, advance, shard);
  }
  for (size_t head = 0; head < slots.size(); ++head) save_cached_index(slots[head], head, shard);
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

uint32_t tar_entry_check(const TarEntry& entry) {
  return static_cast<uint32_t>(stable_hash(entry.path) + entry.size);
}

std::vector<IndexedShard> index_shards(const std::vector<fs::path>& paths, ShardFormat format,
                                       const RecordKeys& keys, OnDamage on_damage) {
  std::vector<IndexedShard> shards(paths.size());
  SharedProgress progress(paths);
  run_in_parallel(paths.size(), [&](size_t i) {
    const Activity activity("indexing", paths[i].native());
    shards[i] = {.path = paths[i], .plain_file = paths[i]};
    shards[i].labels.resize(keys.labels.size());
    try {
      index_shard(format, keys, progress, shards[i]);
    } catch (const Error& error) {
      if (on_damage == OnDamage::kFail) throw;
      shards[i].damage = error.what();
    }
  });
  return shards;
}

}  // namespace tic
