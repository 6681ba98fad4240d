#pragma once

#include <cstdint>
#include <string_view>

#include "kernels/formulas/random_bits.h"

namespace tic {

// 64-bit FNV-1a. Unlike std::hash it is the same everywhere, so results may depend on it.
uint64_t stable_hash(std::string_view text);

// A key for one purpose ("order", a variable's name), unrelated to the seed's other keys.
uint64_t derive_key(uint64_t seed, std::string_view purpose);

// A random number generator seeded by a key. The standard distributions differ between libraries.
class Random {
 public:
  explicit Random(uint64_t key) : key_(key) {}

  uint64_t bits() { return formulas::random_bits(key_, drawn_++); }
  bool coin() { return (bits() >> 63) != 0; }
  float uniform(float low, float high) { return low + (high - low) * formulas::unit_float(bits()); }
  // An integer in [0, bound).
  int64_t below(int64_t bound) { return static_cast<int64_t>(bits() % bound); }
  // A standard normal value, redrawn while it lies beyond 2.
  float truncated_normal();

 private:
  uint64_t key_;
  uint64_t drawn_ = 0;
};

}  // namespace tic
