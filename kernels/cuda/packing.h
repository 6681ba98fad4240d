#pragma once

#include <vector>

#include "kernels/cuda/launch.h"

// Between our layouts and those that cuDNN is fast in.
namespace tic::kernels::cuda {

// A convolution's weights, or their gradient, in both layouts.
struct Filter {
  void* plain;   // Floats [taps, channels, depth].
  void* packed;  // [depth, taps, packed_channels], where the further channels are zeros.
  Storage storage;
  int64_t taps;
  int64_t channels;
  int64_t packed_channels;
  int64_t depth;
};

// So many fit in the 4 KiB of a kernel's arguments.
constexpr int kFiltersPerLaunch = 100;

void pack_filters(const std::vector<Filter>& filters, Stream stream);
void unpack_filters(const std::vector<Filter>& filters, Stream stream);

// Writes eight channels of bfloat16, of which those beyond the source's are zeros.
void pad_for_tensor_cores(Pixels pixels, ImageIn x, ImageOut padded, Stream stream);

}  // namespace tic::kernels::cuda
