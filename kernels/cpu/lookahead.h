#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/cpu/scratch.h"

namespace tic::kernels::cpu {

// Where a float would lie. A prefetch may run past the end of a tensor, which a pointer may not.
class Address {
 public:
  explicit Address(const float* pointer) : bytes_(reinterpret_cast<uintptr_t>(pointer)) {}

  Address operator+(int64_t floats) const {
    Address further = *this;
    further.bytes_ += floats * sizeof(float);
    return further;
  }

  void prefetch() const {
    constexpr int kOuterCaches = 2;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is read through it.
    __builtin_prefetch(reinterpret_cast<const void*>(bytes_), 0, kOuterCaches);
  }

 private:
  uintptr_t bytes_;
};

// Prefetches a little at each step of a loop, and with no branch. By default it fetches nothing.
class Prefetcher {
 public:
  Prefetcher() = default;
  Prefetcher(Address start, int64_t floats_per_step) : next_(start), step_(floats_per_step) {}

  void step() {
    next_.prefetch();
    next_ = next_ + step_;
  }

 private:
  static constexpr float kAlwaysInCache = 0;  // A prefetch of null would walk the page tables.

  Address next_{&kAlwaysInCache};
  int64_t step_ = 0;
};

// The memory that a kernel will touch next, which its loops bring into cache as they compute.
// Otherwise memory and arithmetic would take turns, and their times would add up.
class Lookahead {
 public:
  // Only a hint: null is ignored, as are spans beyond the first few.
  void add(const float* tensor, int64_t first, int64_t count) {
    if (tensor == nullptr || count <= 0 || added_ == kMaxSpans) return;
    spans_[added_++] = {tensor + first, count};
  }

  bool empty() const { return current_ == added_; }

  // The next part, for a loop whose steps take about this many cycles. Memory gives one core a
  // float in each cycle; a loop that asked for more would stall.
  Prefetcher take(int64_t steps, int64_t cycles_per_step) {
    if (empty()) return {};
    Span& span = spans_[current_];
    const int64_t floats_per_step =
        steps * cycles_per_step <= span.count ? cycles_per_step : divide_up(span.count, steps);
    const Prefetcher part(Address(span.start), floats_per_step);
    const int64_t taken = std::min(steps * floats_per_step, span.count);
    span = {span.start + taken, span.count - taken};
    if (span.count == 0) ++current_;
    return part;
  }

  void fetch_the_rest() {
    for (; !empty(); ++current_) {
      const Span& span = spans_[current_];
      for (int64_t k = 0; k < span.count; k += kCacheLineFloats)
        (Address(span.start) + k).prefetch();
    }
  }

 private:
  static constexpr int kMaxSpans = 8;

  struct Span {
    const float* start;
    int64_t count;
  };

  std::array<Span, kMaxSpans> spans_;
  int added_ = 0;
  int current_ = 0;
};

}  // namespace tic::kernels::cpu
