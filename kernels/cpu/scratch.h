#pragma once

#include <cstddef>
#include <cstdint>

// Laying out a worker's scratch memory.
namespace tic::kernels::cpu {

constexpr int64_t kCacheLineFloats = 16;  // Also the widest vector.
constexpr int64_t kCacheLineBytes = kCacheLineFloats * sizeof(float);

constexpr int64_t divide_up(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }
constexpr int64_t round_up(int64_t count, int64_t unit) { return divide_up(count, unit) * unit; }

constexpr int64_t whole_lines(int64_t floats) { return round_up(floats, kCacheLineFloats); }

// The bytes of whole cache lines that hold `count` values, so that workers never share one.
template <typename T>
constexpr size_t padded_bytes(int64_t count) {
  return round_up(count * sizeof(T), kCacheLineBytes);
}

// The floats from one row to the next. Rows a large power of two apart would crowd into a few of
// the cache's sets, so those get a line more.
constexpr int64_t pitch_for(int64_t width) {
  const int64_t lines = divide_up(width, kCacheLineFloats);
  return (lines % 8 == 0 ? lines + 1 : lines) * kCacheLineFloats;
}

template <typename Float>
struct RowsOf {
  Float* data;
  int64_t pitch;

  Float* operator[](int64_t row) const { return data + row * pitch; }
  RowsOf from(int64_t row, int64_t column = 0) const { return {(*this)[row] + column, pitch}; }
  operator RowsOf<const Float>() const { return {data, pitch}; }
};

using Rows = RowsOf<float>;
using ConstRows = RowsOf<const float>;

// A bump allocator over scratch memory. Without memory it returns null and only counts, so that the
// code that lays a workspace out also measures it.
class ScratchAllocator {
 public:
  explicit ScratchAllocator(std::byte* start = nullptr) : start_(start) {}

  template <typename T = float>
  T* take(int64_t count) {
    T* piece = start_ != nullptr ? reinterpret_cast<T*>(start_ + taken_) : nullptr;
    taken_ += padded_bytes<T>(count);
    return piece;
  }

  Rows take_rows(int64_t count, int64_t width) {
    return {take(count * pitch_for(width)), pitch_for(width)};
  }

  size_t taken() const { return taken_; }

 private:
  std::byte* start_;
  size_t taken_ = 0;
};

}  // namespace tic::kernels::cpu
