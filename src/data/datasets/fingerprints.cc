#include "data/datasets/fingerprints.h"

#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>

#include "base/file_version.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/process/machine.h"
#include "base/process/thread_team.h"
#include "base/progress.h"
#include "base/text.h"
#include "data/datasets/example_paths.h"
#include "io/crc32c.h"
#include "io/records/tfrecord.h"
#include "kernels/formulas/random_bits.h"

namespace tic {
namespace {

constexpr int64_t kMinFingerprintsCached = 1000;
constexpr int kMinReaders = 8;  // They mostly wait for storage.
constexpr int64_t kExamplesInAJob = 256;

// A cache file is one TFRecord, for its checksum, of these in the order of their stamps.
struct CachedContents {
  uint64_t stamp;
  uint64_t contents;
};

// A hash that changes when the file does. Zero if the file's times cannot be relied on.
uint64_t file_stamp(const std::string& path) {
  struct stat status{};
  if (path.empty() || ::stat(path.c_str(), &status) != 0) return 0;
  if (!has_settled(status.st_ctim)) return 0;
  const int64_t version[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                             status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  return XXH3_64bits_withSeed(version, sizeof(version), hash_of_contents(path));
}

// For the examples of shards and the like, whose file is looked at once.
std::vector<uint64_t> stamps_of_records(const Dataset& dataset) {
  std::vector<uint64_t> stamps;
  for (const int64_t records : dataset.shard_sizes()) {
    const uint64_t of_file = file_stamp(absolute_file_of(dataset, std::ssize(stamps)));
    for (int64_t record = 0; record < records; ++record) {
      stamps.push_back(of_file == 0 ? 0 : XXH3_64bits_withSeed(&record, sizeof(record), of_file));
    }
  }
  return stamps;
}

// Empty if there is no cache folder.
fs::path fingerprint_cache_of(const Dataset& dataset, const DatasetOptions& options) {
  if (cache_folder().empty() || dataset.size() < kMinFingerprintsCached) return {};
  const std::string name = fmt::format("{} {} {}", fs::weakly_canonical(options.directory).string(),
                                       dataset.info().split, options.image_key);
  return cache_folder() / "fingerprints" / cache_name_for(name);
}

// The cache only saves time, so a missing or corrupt one is no error.
std::vector<CachedContents> load_fingerprint_cache(const fs::path& file) {
  try {
    const std::string bytes = read_record(InputFile(file), 0).data;
    std::vector<CachedContents> cached(bytes.size() / sizeof(CachedContents));
    std::ranges::copy_n(reinterpret_cast<const std::byte*>(bytes.data()),
                        cached.size() * sizeof(CachedContents),
                        std::as_writable_bytes(std::span(cached)).begin());
    return cached;
  } catch (const Error&) {
    return {};
  }
}

void save_fingerprint_cache(const fs::path& file, const std::vector<uint64_t>& stamps,
                            const Fingerprints& fingerprints) {
  std::vector<CachedContents> cached;
  for (size_t k = 0; k < stamps.size(); ++k) {
    if (stamps[k] != 0 && fingerprints[k].contents != 0) {
      cached.push_back({stamps[k], fingerprints[k].contents});
    }
  }
  std::ranges::sort(cached, {}, &CachedContents::stamp);
  try {
    make_folders(file.parent_path());
    write_file(file, frame_record({reinterpret_cast<const char*>(cached.data()),
                                   cached.size() * sizeof(CachedContents)}));
  } catch (const Error&) {
    return;  // The next run reads the pictures again.
  }
}

// Calls visit(k) for each k below `count`, on several threads.
void for_each_in_parallel(std::string_view doing, int64_t count,
                          const std::function<void(int64_t)>& visit) {
  ProgressBar bar{std::string(doing), count};
  std::mutex bar_mutex;
  std::atomic<int64_t> next = 0;
  const int64_t jobs = count / kExamplesInAJob + 1;
  ThreadTeam team(std::min<int64_t>(std::max(available_cores(), kMinReaders), jobs),
                  [&] { next = count; });
  team.run([&](int /*member*/) {
    for (int64_t first = 0; (first = next.fetch_add(kExamplesInAJob)) < count;) {
      const Activity activity(doing);
      const int64_t end = std::min(first + kExamplesInAJob, count);
      for (int64_t k = first; k < end; ++k) visit(k);
      const std::scoped_lock lock(bar_mutex);
      bar.update(end);
    }
  });
}

uint64_t read_contents(const Dataset& dataset, int64_t index) {
  const std::string location = dataset.location(index);
  const Activity activity("reading", location);
  try {
    return hash_of_source(dataset.read(index));
  } catch (const BadExample&) {
    return 0;  // The pipeline reports the bad example.
  }
}

}  // namespace

uint64_t hash_of_contents(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

uint64_t hash_of_source(const EncodedExample& example) {
  return example.source_hash != 0 ? example.source_hash : hash_of_contents(example.bytes);
}

Fingerprints fingerprints_of(const Dataset& dataset, const DatasetOptions& options) {
  const bool is_loose = dataset.info().is_loose;
  Fingerprints fingerprints(dataset.size());
  std::vector<uint64_t> stamps =
      is_loose ? std::vector<uint64_t>(dataset.size()) : stamps_of_records(dataset);
  const fs::path cache_file = fingerprint_cache_of(dataset, options);
  const std::vector<CachedContents> cached = load_fingerprint_cache(cache_file);
  for_each_in_parallel("Looking for changed pictures", dataset.size(), [&](int64_t index) {
    if (is_loose) {
      const std::string path = absolute_file_of(dataset, index);
      fingerprints[index].path = hash_of_contents(path);
      stamps[index] = file_stamp(path);
    }
    const auto known = std::ranges::lower_bound(cached, stamps[index], {}, &CachedContents::stamp);
    if (known != cached.end() && known->stamp == stamps[index]) {
      fingerprints[index].contents = known->contents;
    }
  });

  Indices unknown;
  for (int64_t index = 0; index < dataset.size(); ++index) {
    if (fingerprints[index].contents == 0) unknown.push_back(index);
  }
  if (std::ssize(unknown) >= kMinFingerprintsCached) {
    log_info("Reading {} of the split {}, to know them again later",
             count_of(unknown.size(), "picture"), dataset.info().split);
  }
  for_each_in_parallel("Reading pictures", std::ssize(unknown), [&](int64_t k) {
    fingerprints[unknown[k]].contents = read_contents(dataset, unknown[k]);
  });

  const auto is_cacheable = [&](int64_t k) {
    return stamps[k] != 0 && fingerprints[k].contents != 0;
  };
  if (!cache_file.empty() && std::ranges::any_of(unknown, is_cacheable)) {
    save_fingerprint_cache(cache_file, stamps, fingerprints);
  }
  return fingerprints;
}

std::vector<Indices> identical_examples(const Fingerprints& fingerprints) {
  std::vector<std::pair<uint64_t, int64_t>> by_contents;
  by_contents.reserve(fingerprints.size());
  for (int64_t index = 0; index < std::ssize(fingerprints); ++index) {
    if (fingerprints[index].contents != 0) {
      by_contents.emplace_back(fingerprints[index].contents, index);
    }
  }
  std::ranges::sort(by_contents);

  std::vector<Indices> groups;
  for (size_t k = 1; k < by_contents.size(); ++k) {
    if (by_contents[k].first != by_contents[k - 1].first) continue;
    const int64_t earlier = by_contents[k - 1].second;
    if (groups.empty() || groups.back().back() != earlier) groups.push_back({earlier});
    groups.back().push_back(by_contents[k].second);
  }
  std::ranges::sort(groups);
  return groups;
}

Indices originals_of(const Fingerprints& fingerprints) {
  Indices originals(fingerprints.size());
  std::iota(originals.begin(), originals.end(), 0);
  for (const Indices& identical : identical_examples(fingerprints)) {
    for (const int64_t index : identical) originals[index] = identical.front();
  }
  return originals;
}

uint64_t hash_of_examples(const Dataset& dataset, const Indices& indices,
                          const Fingerprints& fingerprints) {
  constexpr int64_t kSamples = 64;
  const int64_t between_samples = std::ssize(indices) / kSamples + 1;
  const auto contents_of = [&](int64_t index) -> uint64_t {
    if (!fingerprints.empty()) return fingerprints[index].contents;
    try {
      return index % between_samples == 0 ? hash_of_contents(dataset.read(index).bytes) : 0;
    } catch (const BadExample&) {
      return 0;
    }
  };
  uint64_t id = 0;
  for (const int64_t index : indices) {
    std::vector<int32_t> tags = dataset.tags(index);
    if (tags.empty()) tags.push_back(kUnknownLabel);
    const uint64_t contents = contents_of(index);
    for (const int32_t tag : tags) id += formulas::random_bits(contents, tag - kUnknownLabel);
    for (const LabelledBox& object : dataset.boxes(index)) {
      id += XXH3_64bits_withSeed(&object, sizeof(object), contents);
    }
  }
  return id;
}

std::string describe_example(const Dataset& dataset, int64_t index) {
  try {
    const EncodedExample example = dataset.read(index);
    return fmt::format("label {} and checksum {:08x} for example {}", dataset.label(index),
                       crc32c(example.bytes), with_commas(index));
  } catch (const BadExample&) {
    return "a fault in example " + with_commas(index);
  }
}

}  // namespace tic
