#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "kernels/cpu/scratch.h"

// Each thread that runs kernels has its own team of workers.
namespace tic::kernels::cpu {

// Sizes the calling thread's team, and has it flush denormal numbers to zero, as TensorFlow does:
// they are a hundred times slower, and long runs are full of them.
void use_workers(int count);
int max_workers();  // OMP_THREAD_LIMIT, if that is set.
int worker_count();

struct Share {
  int worker;
  int64_t begin;
  int64_t end;
};

constexpr int64_t kGrainSize = 8192;

int run_shares(int64_t items, int64_t values_per_item,
               const std::function<void(const Share&)>& work);

// Cuts [0, items) into one run for each worker, and does them in parallel. Small jobs get fewer
// workers; the number is returned. The cut depends on nothing else, so sums repeat bit for bit.
template <typename Work>
int parallel_for(int64_t items, int64_t values_per_item, const Work& work) {
  return run_shares(items, values_per_item, std::cref(work));  // By reference: no allocation.
}

// Some channels of all the pixels of one image.
struct Slab {
  int64_t image;
  int64_t first_channel;
  int64_t depth;
};

// For work in which an image's pixels depend on each other. Workers take whole images, or slabs of
// them if there are fewer images than workers.
template <typename Work>
void parallel_for_images(int64_t batch, int64_t pixels, int64_t channels, const Work& work) {
  constexpr int64_t kNarrowSlab = 16;
  const int64_t depth = batch >= worker_count() ? channels : kNarrowSlab;
  const int64_t slabs = divide_up(channels, depth);
  parallel_for(batch * slabs, pixels * depth, [&](const Share& share) {
    for (int64_t item = share.begin; item < share.end; ++item) {
      const int64_t first = item % slabs * depth;
      work(Slab{item / slabs, first, std::min(depth, channels - first)});
    }
  });
}

}  // namespace tic::kernels::cpu
