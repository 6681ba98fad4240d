#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/channels.h"

namespace tic::kernels::cpu {

// Two sums for each channel, over one part of a tensor. Kernels add in float, which is fast, and
// short runs are carried into double, which keeps the variance of a million values exact enough.
class ChannelSums {
 public:
  static constexpr int64_t kPixelsPerRun = 512;

  static size_t scratch_bytes(int64_t parts, int64_t channels);

  // Starts at zero.
  ChannelSums(std::byte* scratch, int64_t part, int64_t channels);
  ~ChannelSums() { carry(); }
  ChannelSums(const ChannelSums&) = delete;
  ChannelSums& operator=(const ChannelSums&) = delete;

  // The float accumulators for this many more pixels, at most kPixelsPerRun.
  ChannelPair reserve(int64_t pixels) {
    if (pixels_ + pixels > kPixelsPerRun) carry();
    pixels_ += pixels;
    return {run_, run_ + channels_};
  }

 private:
  void carry();

  int64_t channels_;
  double* totals_;
  float* run_;
  int64_t pixels_ = 0;
};

// These add up the parts, in order, once their ChannelSums are destroyed.
void store_sums(std::byte* scratch, int64_t parts, int64_t channels, ChannelPair sums);
void store_moments(std::byte* scratch, int64_t parts, Pixels pixels, ChannelPair mean_and_variance);

}  // namespace tic::kernels::cpu
