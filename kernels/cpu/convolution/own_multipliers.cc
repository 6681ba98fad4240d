#include "kernels/cpu/convolution/own_multipliers.h"

#include <algorithm>

#include "kernels/cpu/convolution/pairs.h"

namespace tic::kernels::cpu {
namespace {

using formulas::Range;

Matrices take_weights(const Plan& plan, int64_t rows, Range channels, ScratchAllocator& memory) {
  return {{rows, length(channels)}, plan.products.results ? plan.points() : 0, channels, memory};
}

int64_t size_of(const Panel& panel) { return length(panel.rows) * panel.pitch; }

}  // namespace

FloatMultiplier::FloatMultiplier(const Plan& plan, Range channels, ScratchAllocator& memory)
    : plan_(plan), weights_(take_weights(plan, plan.inner(), channels, memory)) {}

void FloatMultiplier::read_weights(Method& method, const float* weights) {
  weights_.read(method, weights);
}

void FloatMultiplier::multiply(const Block& block, const Matrices& dweights, Lookahead& ahead) {
  for (int64_t point = 0; point < plan_.points(); ++point) {
    const Rows patches = block.patches.of(point);
    const Rows results = block.results.of(point);
    if (plan_.products.dweights) {
      correlate(Factors::kFloats, block.cells, patches, results, dweights.layout(),
                dweights.of(point), !block.is_first, ahead);
    }
    if (plan_.products.results) {
      cpu::multiply(Factors::kFloats, block.cells, patches, weights_.layout(), weights_.of(point),
                    results, ahead);
    }
  }
}

PairMultiplier::PairMultiplier(const Plan& plan, Range channels, ScratchAllocator& memory)
    : plan_(plan),
      channels_(length(channels)),
      weights_(take_weights(plan, divide_up(plan.inner(), 2), channels, memory)),
      unpaired_step_(pitch_for(2 * size_of(weights_.layout().panel(0)))),
      unpaired_panels_(memory.take(plan.points() * unpaired_step_)),
      paired_patches_(memory.take_rows(divide_up(plan.block, 2), plan.inner())) {}

void PairMultiplier::read_weights(Method& method, const float* weights) {
  for (int64_t index = 0; index < weights_.layout().panel_count(); ++index) {
    const Panel panel = weights_.layout().panel(index);
    const Range rows{2 * panel.rows.begin, std::min(2 * panel.rows.end, plan_.inner())};
    const Stack unpaired{{unpaired_panels_, panel.pitch}, unpaired_step_};
    method.read_weights(weights, rows, weights_.channels_of(panel), unpaired);
    for (int64_t point = 0; point < plan_.points(); ++point) {
      pair_rows(length(rows), panel.pitch, unpaired.of(point), weights_.stack_of(panel).of(point));
    }
  }
}

void PairMultiplier::multiply(const Block& block, const Matrices& dweights, Lookahead& ahead) {
  for (int64_t point = 0; point < plan_.points(); ++point) {
    const Rows patches = block.patches.of(point);
    const Rows results = block.results.of(point);
    if (plan_.products.dweights) {
      pair_rows(block.cells, plan_.inner(), patches, paired_patches_);
      pair_rows(block.cells, channels_, results, results);
      correlate(Factors::kPairs, divide_up(block.cells, 2), paired_patches_, results,
                dweights.layout(), dweights.of(point), !block.is_first, ahead);
    }
    if (plan_.products.results) {
      pair_columns(block.cells, plan_.inner(), patches, patches);
      cpu::multiply(Factors::kPairs, block.cells, patches, weights_.layout(), weights_.of(point),
                    results, ahead);
    }
  }
}

}  // namespace tic::kernels::cpu
