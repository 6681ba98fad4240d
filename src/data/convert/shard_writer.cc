#include "data/convert/shard_writer.h"

#include <optional>
#include <system_error>
#include <utility>

#include "base/log.h"
#include "base/process/activity.h"
#include "base/random.h"
#include "base/text.h"
#include "data/convert/in_order.h"
#include "data/convert/logged_progress.h"
#include "data/convert/records.h"
#include "data/pipeline/bad_examples.h"

namespace tic {
namespace {

// By hand, since std::shuffle differs between libraries.
std::vector<int64_t> shuffled(std::vector<int64_t> indices, uint64_t key) {
  Random random(key);
  for (int64_t left = std::ssize(indices); left > 1; --left) {
    std::swap(indices[left - 1], indices[random.below(left)]);
  }
  return indices;
}

struct RecordOrError {
  std::string record;
  std::optional<ExampleError> error;
};

// Takes `total` records, and starts the next file whenever one has its share.
class ShardFiles {
 public:
  ShardFiles(const ShardOptions& options, int64_t total) : options_(options), total_(total) {}

  void add(std::string_view record) {
    if (!file_) file_.emplace(options_.folder / options_.files[finished_]);
    file_->write(record);
    bytes_ += record.size();
    if (++added_ == kRecordsForEstimate) warn_if_disk_is_short();
    if (added_ < (finished_ + 1) * total_ / std::ssize(options_.files)) return;
    file_->commit();
    file_.reset();
    ++finished_;
  }

 private:
  static constexpr int64_t kRecordsForEstimate = 1000;

  // Warns early, since a full disk would fail the conversion hours later.
  void warn_if_disk_is_short() const {
    std::error_code error;
    const size_t available = fs::space(options_.folder, error).available;
    const size_t needed = bytes_ / added_ * (total_ - added_);
    if (error || needed <= available) return;
    log_warning(
        "The split needs about {} more, but its disk has {} free. Make room, or start again "
        "with "
        "another --dataset_dir or with --max_shorter_side",
        format_bytes(needed), format_bytes(available));
  }

  const ShardOptions& options_;
  int64_t total_;
  int64_t added_ = 0;
  int64_t finished_ = 0;
  int64_t bytes_ = 0;
  std::optional<AtomicFile> file_;
};

}  // namespace

int64_t write_shards(const Collection& collection, const Split& split,
                     const ShardOptions& options) {
  const std::vector<int64_t> order = shuffled(split.indices, derive_key(options.seed, split.name));
  const int64_t total = std::ssize(order);
  ensure(!options.files.empty() && std::ssize(options.files) <= total, "each shard has a share");
  ShardFiles files(options, total);
  BadExamples bad(options.max_bad_examples, "left out");
  LoggedProgress progress("Converting " + split.name, total);

  const auto make = [&](int64_t position) -> RecordOrError {
    const Activity activity("converting example", order[position]);
    try {
      return {.record = make_record(collection, *split.dataset, order[position], options.pictures)};
    } catch (const BadExample& error) {
      return {.error = ExampleError{position, order[position], error.what()}};
    }
  };
  const auto take = [&](int64_t /*position*/, const RecordOrError& result) {
    if (result.error) bad.add(*result.error);
    files.add(result.record);
    progress.count_one();
    options.after_each();
  };
  parallel_map_in_order(total, options.threads, make, take);
  if (bad.count() == total) {
    fail(
        "no picture of the split {} can be read. Mend them, or leave the split out with "
        "--dataset_split_name",
        split.name);
  }
  return bad.count();
}

}  // namespace tic
