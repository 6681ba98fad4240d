#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/cpu/parallel.h"
#include "kernels/cpu/scratch.h"

namespace tic::kernels::cpu {

// Some channels of all the pixels of one image.
struct Slab {
  int64_t image;
  int64_t first_channel;
  int64_t depth;
};

// For work in which an image's pixels depend on each other. Workers take whole images, or slabs of
// them if there are too few to go round.
template <typename Work>
void split_images(int64_t batch, int64_t pixels, int64_t channels, const Work& work) {
  constexpr int64_t kNarrowSlab = 16;
  const int64_t depth = batch >= worker_count() ? channels : kNarrowSlab;
  const int64_t slabs = divide_up(channels, depth);
  split_work(batch * slabs, pixels * depth, [&](const Share& share) {
    for (int64_t item = share.begin; item < share.end; ++item) {
      const int64_t first = item % slabs * depth;
      work(Slab{item / slabs, first, std::min(depth, channels - first)});
    }
  });
}

}  // namespace tic::kernels::cpu
