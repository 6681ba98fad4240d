#pragma once

#include <cstddef>

#include "kernels/cuda/launch.h"
#include "kernels/formulas/ssd_loss.h"

namespace tic::kernels::cuda {

constexpr int kMiningLaunches = 3;
size_t mining_scratch_bytes(int64_t all_anchors);

// `mined` gets the batch's weights, with zeros for the anchors that are not kept.
void mine_hard_examples(formulas::SsdLossRule rule, formulas::Miner miner,
                        formulas::AnchorBatch batch, const formulas::Box* anchors, float* mined,
                        std::byte* scratch, Stream stream);

}  // namespace tic::kernels::cuda
