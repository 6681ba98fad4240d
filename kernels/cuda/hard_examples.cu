// Greedy suppression is sequential, but a box that no harder box overlaps is picked whatever
// happens to the others, and nearly all boxes are such. So every pair is compared in parallel, and
// only the few boxes with rivals are then settled in rounds.

#include "kernels/cuda/hard_examples.h"
#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/reduce.cuh"

namespace tic::kernels::cuda {
namespace {

using formulas::AnchorBatch;
using formulas::Box;
using formulas::Miner;
using formulas::SsdLossRule;

enum class Verdict : int32_t { kOpen, kPicked, kSuppressed };

// Each array has an entry for every anchor of every picture.
struct Candidates {
  Box* boxes;
  uint32_t* keys;    // The greater, the harder.
  int32_t* ranking;  // Each picture's anchors, the hardest first. The verdicts are in that order.
  Verdict* verdicts;
  Verdict* next_verdicts;

  __device__ Candidates from(int64_t first) const {
    return {boxes + first, keys + first, ranking + first, verdicts + first, next_verdicts + first};
  }
};

Candidates candidates_in(std::byte* scratch, int64_t count) {
  auto* boxes = reinterpret_cast<Box*>(scratch);
  auto* keys = reinterpret_cast<uint32_t*>(boxes + count);
  auto* ranking = reinterpret_cast<int32_t*>(keys + count);
  auto* verdicts = reinterpret_cast<Verdict*>(ranking + count);
  return {boxes, keys, ranking, verdicts, verdicts + count};
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    hardness_kernel(SsdLossRule rule, Miner miner, AnchorBatch batch, const Box* anchors,
                    Candidates all) {
  wait_for_inputs();
  grid_stride_loop(batch.pictures * batch.anchors, [&](int64_t i) {
    all.boxes[i] =
        miner.coder.decode(batch.predictions + batch.code_offset(i), anchors[i % batch.anchors]);
    all.keys[i] = formulas::sort_key(anchor_loss(rule, batch, i).dot(miner.hardness));
  });
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    ranking_kernel(float threshold, int64_t pictures, int64_t anchors, Candidates all) {
  wait_for_inputs();
  grid_stride_loop(pictures * anchors, [&](int64_t i) {
    const auto own = static_cast<int32_t>(i % anchors);
    const Candidates picture = all.from(i - own);
    const uint32_t key = picture.keys[own];
    const Box box = picture.boxes[own];
    int32_t rank = 0;
    bool has_rival = false;
    for (int32_t other = 0; other < anchors; ++other) {
      const bool is_harder = other < own ? picture.keys[other] >= key : picture.keys[other] > key;
      rank += is_harder ? 1 : 0;
      has_rival |= is_harder && iou(box, picture.boxes[other]) > threshold;
    }
    picture.ranking[rank] = own;
    picture.verdicts[rank] = has_rival ? Verdict::kOpen : Verdict::kPicked;
  });
}

__device__ Verdict verdict_on(int64_t rank, float threshold, const Candidates& picture) {
  const Box box = picture.boxes[picture.ranking[rank]];
  Verdict verdict = Verdict::kPicked;
  for (int64_t harder = 0; harder < rank; ++harder) {
    if (picture.verdicts[harder] == Verdict::kSuppressed) continue;
    if (!(iou(box, picture.boxes[picture.ranking[harder]]) > threshold)) continue;
    if (picture.verdicts[harder] == Verdict::kPicked) return Verdict::kSuppressed;
    verdict = Verdict::kOpen;
  }
  return verdict;
}

// Each round settles at least the hardest box that is still open. All of the block must call it.
__device__ void settle_verdicts(float threshold, int64_t anchors, const Candidates& picture) {
  for (int32_t open = 1; open > 0;) {
    for (int64_t rank = threadIdx.y; rank < anchors; rank += blockDim.y) {
      const Verdict known = picture.verdicts[rank];
      picture.next_verdicts[rank] =
          known == Verdict::kOpen ? verdict_on(rank, threshold, picture) : known;
    }
    __syncthreads();
    open = 0;
    for (int64_t rank = threadIdx.y; rank < anchors; rank += blockDim.y) {
      picture.verdicts[rank] = picture.next_verdicts[rank];
      open += picture.verdicts[rank] == Verdict::kOpen ? 1 : 0;
    }
    open = reduce_over_y(open);
  }
}

// The sum over the block's earlier threads. All must call it.
__device__ int32_t sum_before(int32_t count) {
  auto* counts = shared_memory<int32_t>();
  counts[threadIdx.y] = count;
  __syncthreads();
  int32_t sum = 0;
  for (unsigned thread = 0; thread < threadIdx.y; ++thread) sum += counts[thread];
  __syncthreads();  // Before another call overwrites it.
  return sum;
}

// A block takes a picture, and each thread a run of its ranks.
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    keeping_kernel(Miner miner, AnchorBatch batch, Candidates all, float* mined) {
  wait_for_inputs();
  const AnchorBatch picture = batch.picture(blockIdx.x);
  const Candidates own = all.from(blockIdx.x * batch.anchors);
  settle_verdicts(miner.iou_threshold, batch.anchors, own);

  const int64_t length = divide_up(batch.anchors, blockDim.y);
  const int64_t first = threadIdx.y * length;
  const int64_t end = first + length < batch.anchors ? first + length : batch.anchors;
  const auto is_picked = [&](int64_t rank) { return own.verdicts[rank] == Verdict::kPicked; };

  int32_t picks = 0;
  for (int64_t rank = first; rank < end; ++rank) picks += is_picked(rank) ? 1 : 0;
  picks = sum_before(picks);

  int32_t positives = 0;
  int32_t negatives = 0;
  for (int64_t rank = first; rank < end; ++rank) {
    if (is_picked(rank) && !miner.has_room_after(picks++))
      own.verdicts[rank] = Verdict::kSuppressed;
    positives += is_picked(rank) && picture.is_positive(own.ranking[rank]) ? 1 : 0;
    negatives += is_picked(rank) && picture.is_negative(own.ranking[rank]) ? 1 : 0;
  }
  const int64_t negatives_to_keep = miner.negatives_to_keep(reduce_over_y(positives));
  negatives = sum_before(negatives);

  for (int64_t rank = first; rank < end; ++rank) {
    const int32_t i = own.ranking[rank];
    const bool is_kept =
        is_picked(rank) && (!picture.is_negative(i) || negatives++ < negatives_to_keep);
    mined[blockIdx.x * batch.anchors + i] = is_kept ? picture.weights[i] : 0;
  }
}

}  // namespace

size_t mining_scratch_bytes(int64_t all_anchors) {
  return all_anchors * (sizeof(Box) + sizeof(uint32_t) + sizeof(int32_t) + 2 * sizeof(Verdict));
}

void mine_hard_examples(SsdLossRule rule, Miner miner, AnchorBatch batch, const Box* anchors,
                        float* mined, std::byte* scratch, Stream stream) {
  const int64_t count = batch.pictures * batch.anchors;
  const Candidates all = candidates_in(scratch, count);
  launch(hardness_kernel, grid_along(count), stream, rule, miner, batch, anchors, all);
  launch(ranking_kernel, grid_along(count), stream, miner.iou_threshold, batch.pictures,
         batch.anchors, all);
  launch(keeping_kernel, block_for_each(batch.pictures, sizeof(int32_t)), stream, miner, batch, all,
         mined);
}

}  // namespace tic::kernels::cuda
