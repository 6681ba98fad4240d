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

struct Attempt {
  std::string record;
  std::optional<Fault> fault;
};

// Takes `total` records, and starts the next file whenever one has its share.
class ShardFiles {
 public:
  ShardFiles(const Writing& writing, int64_t total) : writing_(writing), total_(total) {}

  void add(std::string_view record) {
    if (!file_) file_.emplace(writing_.folder / writing_.files[finished_]);
    file_->write(record);
    bytes_ += record.size();
    if (++added_ == kEnoughToEstimate) warn_if_room_is_short();
    if (added_ < (finished_ + 1) * total_ / std::ssize(writing_.files)) return;
    file_->commit();
    file_.reset();
    ++finished_;
  }

 private:
  static constexpr int64_t kEnoughToEstimate = 1000;

  // It is better said now than hours later.
  void warn_if_room_is_short() const {
    std::error_code error;
    const size_t room = fs::space(writing_.folder, error).available;
    const size_t needed = bytes_ / added_ * (total_ - added_);
    if (error || needed <= room) return;
    log_warning(
        "The split needs about {} more, but its disk has {} free. Make room, or start again with "
        "another --dataset_dir or with --max_shorter_side",
        format_bytes(needed), format_bytes(room));
  }

  const Writing& writing_;
  int64_t total_;
  int64_t added_ = 0;
  int64_t finished_ = 0;
  int64_t bytes_ = 0;
  std::optional<AtomicFile> file_;
};

}  // namespace

int64_t write_shards(const Collection& collection, const Split& split, const Writing& writing) {
  const std::vector<int64_t> order = shuffled(split.indices, derive_key(writing.seed, split.name));
  const int64_t total = std::ssize(order);
  ensure(!writing.files.empty() && std::ssize(writing.files) <= total, "each shard has a share");
  ShardFiles files(writing, total);
  BadExamples bad(writing.max_bad_examples, "left out");
  LoggedProgress progress("Converting " + split.name, total);

  const auto make = [&](int64_t position) -> Attempt {
    const Activity activity("converting example", order[position]);
    try {
      return {.record = make_record(collection, *split.dataset, order[position], writing.pictures)};
    } catch (const BadExample& error) {
      return {.fault = Fault{position, order[position], error.what()}};
    }
  };
  const auto take = [&](int64_t /*position*/, const Attempt& attempt) {
    if (attempt.fault) bad.add(*attempt.fault);
    files.add(attempt.record);
    progress.count_one();
    writing.after_each();
  };
  make_in_order(total, writing.threads, make, take);
  if (bad.count() == total) {
    fail(
        "no picture of the split {} can be read. Mend them, or leave the split out with "
        "--dataset_split_name",
        split.name);
  }
  return bad.count();
}

}  // namespace tic
