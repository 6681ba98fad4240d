#include "data/pipeline/example_order.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.h"
#include "base/random.h"
#include "data/datasets/dataset.h"

namespace tic {
namespace {

using formulas::random_bits;

// A window has about this many of each, or more. Shards may be sorted by class, so it takes many
// to mix well. ImageNet's 1,024 shards make 12 windows.
constexpr int64_t kShardsPerWindow = 64;
constexpr int64_t kExamplesPerWindow = 100'000;

// Where a shuffle of [0, size) sends `index`, with no table. A Feistel network permutes the numbers
// of a fixed bit width, and repeating it until the result is in range permutes the range.
int64_t shuffled(uint64_t key, uint64_t size, uint64_t index) {
  constexpr int kRounds = 8;
  constexpr int kMinHalfBits = 3;  // Narrower networks favour some orders.
  const int half_bits = std::max<int>((std::bit_width(size - 1) + 1) / 2, kMinHalfBits);
  const uint64_t mask = (uint64_t{1} << half_bits) - 1;
  do {
    uint64_t high = index >> half_bits;
    uint64_t low = index & mask;
    for (int round = 0; round < kRounds; ++round) {
      high ^= random_bits(key, low * kRounds + round) & mask;
      std::swap(high, low);
    }
    index = (high << half_bits) | low;
  } while (index >= size);
  return static_cast<int64_t>(index);
}

// The number of the run that holds `place`, given where each run starts.
int64_t run_holding(const std::vector<int64_t>& starts, int64_t place) {
  return std::ranges::upper_bound(starts, place) - starts.begin() - 1;
}

// Of the classes that have any.
std::vector<std::vector<int64_t>> members_of_classes(const std::vector<int32_t>& labels) {
  std::vector<std::vector<int64_t>> members(std::ranges::max(labels) + 1);
  for (int64_t index = 0; index < std::ssize(labels); ++index) {
    if (labels[index] != kUnknownLabel) members[labels[index]].push_back(index);
  }
  std::erase_if(members, [](const auto& indices) { return indices.empty(); });
  if (members.empty()) fail("no example has a label. `inspect --dataset_dir` says what is wrong");
  return members;
}

}  // namespace

ExampleOrder::ExampleOrder(const std::vector<int64_t>& shard_sizes, uint64_t seed)
    : key_(derive_key(seed, "order")), shard_starts_{0} {
  for (const int64_t size : shard_sizes) shard_starts_.push_back(shard_starts_.back() + size);
  ensure(shard_starts_.back() > 0, "a dataset is not empty");
}

int64_t ExampleOrder::index_at(int64_t position) {
  const int64_t examples = shard_starts_.back();
  if (position / examples != epoch_.number) lay_out(position / examples);

  const int64_t window = run_holding(epoch_.window_starts, position % examples);
  const int64_t start = epoch_.window_starts[window];
  const int64_t length = epoch_.window_starts[window + 1] - start;
  const int64_t place = start + shuffled(random_bits(epoch_.windows_key, window), length,
                                         position % examples - start);

  const int64_t slot = run_holding(epoch_.shard_starts, place);
  return shard_starts_[epoch_.shards[slot]] + place - epoch_.shard_starts[slot];
}

void ExampleOrder::lay_out(int64_t epoch) {
  Random keys(random_bits(key_, epoch));
  const uint64_t shards_key = keys.bits();
  epoch_ = {.number = epoch, .windows_key = keys.bits(), .shard_starts = {0}};

  const int64_t shards = std::ssize(shard_starts_) - 1;
  for (int64_t slot = 0; slot < shards; ++slot) {
    const int64_t shard = shuffled(shards_key, shards, slot);
    const int64_t size = shard_starts_[shard + 1] - shard_starts_[shard];
    epoch_.shards.push_back(shard);
    epoch_.shard_starts.push_back(epoch_.shard_starts.back() + size);
  }

  // The shards are shared out evenly, since a small last window would mix badly.
  const int64_t windows = std::max<int64_t>(
      std::min(shards / kShardsPerWindow, shard_starts_.back() / kExamplesPerWindow), 1);
  for (int64_t window = 0; window <= windows; ++window) {
    epoch_.window_starts.push_back(epoch_.shard_starts[window * shards / windows]);
  }
}

BalancedOrder::BalancedOrder(const std::vector<int32_t>& labels, uint64_t seed)
    : rounds_key_(derive_key(seed, "order of classes")),
      classes_key_(derive_key(seed, "order within classes")),
      members_(std::make_shared<std::vector<std::vector<int64_t>>>(members_of_classes(labels))) {}

int64_t BalancedOrder::index_at(int64_t position) const {
  const int64_t classes = std::ssize(*members_);
  const int64_t round = position / classes;
  const int64_t chosen = shuffled(random_bits(rounds_key_, round), classes, position % classes);

  const std::vector<int64_t>& members = (*members_)[chosen];
  const int64_t count = std::ssize(members);
  const uint64_t key = random_bits(random_bits(classes_key_, chosen), round / count);
  return members[shuffled(key, count, round % count)];
}

int64_t Repetition::plain_position(int64_t position, int64_t epoch_length) const {
  if (copies == 1) return position;
  const int64_t pictures = (step_length + copies - 1) / copies;
  const int64_t step_start = position - position % step_length;
  const int64_t epoch_start = step_start - step_start % epoch_length;
  const int64_t earlier_steps = (step_start - epoch_start) / step_length;
  return epoch_start + earlier_steps * pictures + position % step_length % pictures;
}

int64_t Order::index_at(int64_t position, int64_t epoch_length) {
  const int64_t place = repetition.plain_position(position, epoch_length);
  return std::visit([&](auto& order) { return order.index_at(place); }, plain);
}

}  // namespace tic
