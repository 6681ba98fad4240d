#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

namespace tic {

// Which example stands at each position of the endless training stream. An epoch visits every
// example once. It shuffles the shards, cuts them into windows, and shuffles the examples of each
// window, so that reads stay within a few files. A small set is one window.
//
// The answers depend on the shard sizes and the seed alone. The last epoch's layout is cached, so
// each thread needs its own copy.
class ExampleOrder {
 public:
  ExampleOrder(const std::vector<int64_t>& shard_sizes, uint64_t seed);

  int64_t index_at(int64_t position);

 private:
  void lay_out(int64_t epoch);

  uint64_t key_;
  std::vector<int64_t> shard_starts_;  // In the dataset, followed by its size.

  // Both kinds of start are places in the epoch, and are followed by its length.
  struct Epoch {
    int64_t number = -1;
    uint64_t windows_key = 0;
    std::vector<int64_t> shards;  // Shuffled.
    std::vector<int64_t> shard_starts;
    std::vector<int64_t> window_starts;
  };
  Epoch epoch_;
};

// A stream in which all classes that have examples are equally frequent. It is a round-robin: each
// round has one example of every class, in a new order. A class goes through all its examples,
// shuffled anew each time, before any comes again. Copies share one table.
class BalancedOrder {
 public:
  // As labels_of gives them.
  BalancedOrder(const std::vector<int32_t>& labels, uint64_t seed);

  int64_t index_at(int64_t position) const;

 private:
  uint64_t rounds_key_;
  uint64_t classes_key_;
  std::shared_ptr<const std::vector<std::vector<int64_t>>> members_;  // Of each class.
};

// Repeated augmentation (arXiv:1902.05509), as timm samples it: a step has several copies of each
// of its pictures, and an epoch is as long as ever, so it ends early in its shuffle. A picture's
// copies lie as far apart as the step allows, which keeps them out of one batch and one mixed pair.
struct Repetition {
  int copies = 1;
  int64_t step_length = 1;  // In examples.

  // Where in a stream without repeats this position's picture stands.
  int64_t plain_position(int64_t position, int64_t epoch_length) const;
};

// The dataset's own, again and again.
struct StoredOrder {
  int64_t examples = 1;

  int64_t index_at(int64_t position) const { return position % examples; }
};

struct Order {
  std::variant<ExampleOrder, BalancedOrder, StoredOrder> plain;
  Repetition repetition{};

  int64_t index_at(int64_t position, int64_t epoch_length);
};

}  // namespace tic
