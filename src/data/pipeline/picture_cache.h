#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "data/image/image.h"

namespace tic {

struct DecodedExample {
  Image image;
  std::string targets;  // The bytes of each, end to end. A few labels need no allocation.
};

// Whole decoded pictures, first come first kept, up to a budget. Nothing is ever evicted: every
// example is wanted once an epoch, so none is worth more than another. Thread-safe, with no locks.
class PictureCache {
 public:
  // What counts against the budget.
  static size_t bytes_when_empty(int64_t examples);
  static size_t bytes_for(Size picture, int channels);

  PictureCache(int64_t examples, size_t budget);

  // Null unless the example is cached. The pointer is valid as long as the cache.
  const DecodedExample* find(int64_t index) const;

  // Reserves memory, at most once for each example. Only the caller who succeeded may `insert`.
  bool reserve(int64_t index, Size picture, int channels);
  const DecodedExample& insert(int64_t index, DecodedExample example);

  // For an example that cannot be decoded, which would otherwise insert is_filling() true.
  void skip(int64_t index);

  size_t bytes_taken() const { return bytes_taken_; }

  // Until every example has been offered, or one has been turned away.
  bool is_filling() const;

 private:
  enum class State { kNew, kOffered, kKept };

  struct Slot {
    std::atomic<State> state = State::kNew;
    DecodedExample example;
  };

  bool is_first_offer(int64_t index);

  const size_t budget_;
  std::vector<Slot> slots_;
  std::atomic<size_t> bytes_taken_;
  std::atomic<int64_t> examples_offered_ = 0;
  std::atomic<bool> ran_out_of_room_ = false;
};

}  // namespace tic
