#include "kernels/cpu/channel_sums.h"

#include <algorithm>

#include "kernels/cpu/parallel.h"
#include "kernels/cpu/scratch.h"

namespace tic::kernels::cpu {
namespace {

size_t totals_bytes(int64_t channels) { return padded_bytes<double>(2 * channels); }

// All first sums, then all second sums.
double* totals_of(std::byte* scratch, int64_t part, int64_t channels) {
  return reinterpret_cast<double*>(scratch + ChannelSums::scratch_bytes(part, channels));
}

const double* reduce_parts(std::byte* scratch, int64_t parts, int64_t channels) {
  double* totals = totals_of(scratch, 0, channels);
  parallel_for(2 * channels, parts, [&](const Share& share) {
    for (int64_t part = 1; part < parts; ++part) {
      const double* more = totals_of(scratch, part, channels);
      for (int64_t i = share.begin; i < share.end; ++i) totals[i] += more[i];
    }
  });
  return totals;
}

}  // namespace

size_t ChannelSums::scratch_bytes(int64_t parts, int64_t channels) {
  return parts * (totals_bytes(channels) + padded_bytes<float>(2 * channels));
}

ChannelSums::ChannelSums(std::byte* scratch, int64_t part, int64_t channels)
    : channels_(channels),
      totals_(totals_of(scratch, part, channels)),
      run_(reinterpret_cast<float*>(scratch + scratch_bytes(part, channels) +
                                    totals_bytes(channels))) {
  std::fill_n(totals_, 2 * channels_, 0);
  std::fill_n(run_, 2 * channels_, 0);
}

void ChannelSums::carry() {
  for (int64_t i = 0; i < 2 * channels_; ++i) totals_[i] += run_[i];
  std::fill_n(run_, 2 * channels_, 0);
  pixels_ = 0;
}

void store_sums(std::byte* scratch, int64_t parts, int64_t channels, ChannelPair sums) {
  const double* totals = reduce_parts(scratch, parts, channels);
  std::copy_n(totals, channels, sums.first);
  std::copy_n(totals + channels, channels, sums.second);
}

void store_moments(std::byte* scratch, int64_t parts, Pixels pixels,
                   ChannelPair mean_and_variance) {
  const double* totals = reduce_parts(scratch, parts, pixels.channels);
  for (int64_t c = 0; c < pixels.channels; ++c) {
    const double mean = totals[c] / pixels.count;
    const double mean_square = totals[pixels.channels + c] / pixels.count;
    mean_and_variance.first[c] = mean;
    mean_and_variance.second[c] = std::max(mean_square - mean * mean, 0.0);
  }
}

}  // namespace tic::kernels::cpu
