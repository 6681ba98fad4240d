#include "data/datasets/record_reader.h"

#include <utility>

#include "base/error.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "io/archives/tar_index.h"
#include "io/records/tfrecord.h"

namespace tic {
namespace {

[[noreturn]] void fail_for_changed_shard(const IndexedShard& shard, int64_t record) {
  fail("{}: the file has changed since it was indexed. Touch it, and start again",
       shard.location(record));
}

// Puts the record's location before the message of a failure.
template <typename Read>
auto read_at_location(const IndexedShard& shard, int64_t record, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    fail("{}: {}", shard.location(record), error.what());
  }
}

EncodedExample read_tfrecord_example(const IndexedShard& shard, int64_t number,
                                     const RecordOptions& options) {
  const Record record = read_at_location(shard, number, [&] {
    return read_record_even_if_damaged(InputFile(shard.plain_file), shard.offsets[number]);
  });
  UnpackedRecord unpacked =
      unpack_record(record, {shard.path, number}, options.keys, options.usual_shape);
  for (size_t head = 0; head < shard.labels.size(); ++head) {
    if (!shard.labels[head].matches(number, unpacked.stored_labels[head])) {
      fail_for_changed_shard(shard, number);
    }
  }
  return std::move(unpacked.example);
}

EncodedExample read_sample_example(const IndexedShard& shard, int64_t record) {
  EncodedExample example;
  const std::optional<TarEntry> entry = read_at_location(shard, record, [&] {
    const InputFile file(shard.plain_file);
    std::optional<TarEntry> found = next_tar_entry(file, shard.offsets[record]);
    if (found && found->size <= kMaxRecordBytes) {
      example.bytes = file.read(found->offset, found->size);
    }
    return found;
  });
  if (!entry || tar_entry_check(*entry) != shard.checks[record]) {
    fail_for_changed_shard(shard, record);
  }
  example.stored_name = entry->path;
  const auto refuse = [&](const std::string& reason) {
    throw BadExample(with_stored_name(shard.location(record), entry->path) + ": " + reason);
  };
  for (const LabelIndex& labels : shard.labels) {
    if (labels.is_bad(record)) refuse(labels.problem(record));
  }
  if (entry->size > kMaxRecordBytes) {
    refuse("the picture is over the limit of " + format_bytes(kMaxRecordBytes));
  }
  return example;
}

}  // namespace

ShardedRecords::ShardedRecords(std::vector<IndexedShard> shards) : shards_(std::move(shards)) {
  for (const IndexedShard& shard : shards_) ends_.push_back(size() + shard.size());
}

std::vector<int64_t> ShardedRecords::shard_sizes() const {
  std::vector<int64_t> sizes(shards_.size());
  std::ranges::transform(shards_, sizes.begin(), &IndexedShard::size);
  return sizes;
}

std::pair<const IndexedShard*, int64_t> ShardedRecords::find(int64_t index) const {
  ensure(index >= 0 && index < size(), "an example's index is within the dataset");
  const size_t shard = std::ranges::upper_bound(ends_, index) - ends_.begin();
  return {&shards_[shard], index - (shard == 0 ? 0 : ends_[shard - 1])};
}

EncodedExample read_indexed_record(const IndexedShard& shard, int64_t record,
                                   const RecordOptions& options) {
  const Activity activity("fetching record", record);
  EncodedExample example = options.format == ShardFormat::kWebDataset
                               ? read_sample_example(shard, record)
                               : read_tfrecord_example(shard, record, options);
  example.exif_rotation = options.exif_rotation;
  return example;
}

}  // namespace tic
