#pragma once

#include "kernels/formulas/ssd_loss.h"

namespace tic::kernels::cpu {

// For a batch of one picture, on the calling thread. `mined` gets the picture's weights, with zeros
// for the anchors that are not kept.
void mine_hard_examples(const formulas::SsdLossRule& rule, const formulas::Miner& miner,
                        const formulas::AnchorBatch& picture, const formulas::Box* anchors,
                        float* mined);

}  // namespace tic::kernels::cpu
