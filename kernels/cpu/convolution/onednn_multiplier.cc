#include "kernels/cpu/convolution/onednn_multiplier.h"

#include <algorithm>

#include "kernels/cpu/convolution/pairs.h"

namespace tic::kernels::cpu {
namespace {

// Rows are written in whole vectors, so the last runs over its end.
Rows take_bfloat16_rows(ScratchAllocator& memory, int64_t count, int64_t width) {
  return {memory.take(count * width / 2 + kCacheLineFloats), width / 2};
}

}  // namespace

OneDnnMultiplier::OneDnnMultiplier(const Plan& plan, formulas::Range channels,
                                   ScratchAllocator& memory)
    : plan_(plan),
      products_(*plan.onednn.at(whole_lines(length(channels)))),
      weights_(PanelLayout::row_major(plan.inner(), length(channels)),
               plan.products.results ? 1 : 0, channels, memory),
      packed_weights_(memory.take<std::byte>(products_.packed_weights_bytes())),
      scratch_(memory.take<std::byte>(products_.scratch_bytes())),
      patches_(take_bfloat16_rows(memory, plan.block, plan.inner())),
      partner_(take_bfloat16_rows(memory, plan.block, whole_lines(length(channels)))) {}

void OneDnnMultiplier::read_weights(Method& method, const float* weights) {
  weights_.read(method, weights);
  products_.pack_weights(weights_.of(0), packed_weights_, scratch_);
}

// oneDNN's products are made for a whole block, so a short one is filled with zeros.
void OneDnnMultiplier::round_block(int64_t cells, ConstRows from, Rows to) const {
  pair_columns(cells, 2 * to.pitch, from, to);
  std::fill(to[cells], to[plan_.block], 0);
}

void OneDnnMultiplier::multiply(const Block& block, const Matrices& dweights,
                                Lookahead& /*ahead*/) {
  round_block(block.cells, block.patches.rows, patches_);
  if (plan_.products.dweights) {
    if (block.is_first) std::fill_n(dweights.of(0), dweights.layout().size(), 0);
    round_block(block.cells, block.results.rows, partner_);
    products_.correlate(patches_.data, partner_.data, dweights.of(0), scratch_);
  }
  if (plan_.products.results) {
    products_.multiply(patches_.data, packed_weights_, block.results.rows.data, scratch_);
  }
}

}  // namespace tic::kernels::cpu
