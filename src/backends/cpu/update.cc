#include "graph/ops/update.h"

#include "backends/cpu/families.h"
#include "graph/ops/loss.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/update.h"
#include "kernels/formulas/averaging.h"

namespace tic::cpu {
namespace {

Kernel apply_update(const ApplyUpdate& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    const int slots = op.slots();
    kernels::cpu::Update update{.count = count,
                                .weight_decay = op.weight_decay,
                                .undecayed = op.undecayed,
                                .step = {.rate = *io.in(slots + 2)},
                                .gradient = io.in(slots + 1),
                                .weights = io.in(0),
                                .next_weights = io.out(0)};
    for (int k = 0; k < op.powers(); ++k) update.step.powers[k] = *io.in(slots + 3 + k);
    for (int k = 0; k < slots; ++k) {
      update.slots[k] = io.in(1 + k);
      update.next_slots[k] = io.out(1 + k);
    }
    kernels::cpu::apply_update(op.rule, update);
  }};
}

Kernel clip_norm(const ClipNorm& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    const float factor = formulas::clipping_factor(op.max_norm, *io.in(1));
    kernels::cpu::scale(count, io.in(0), factor, io.out(0));
  }};
}

Kernel trusted_step(const TrustedStep& /*op*/, const Signature& types) {
  const size_t chunks = types.in[3].shape[0];
  const auto run = [chunks](const Operands& io) {
    kernels::cpu::take_trusted_step({.chunks = {io.in<formulas::Chunk>(3), chunks},
                                     .rate = *io.in(2),
                                     .weights = io.in(0),
                                     .direction = io.in(1),
                                     .next_weights = io.out(0)},
                                    io.scratch);
  };
  return {run, chunks * sizeof(formulas::Squares)};
}

Kernel moving_average(const MovingAverage& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    const float rate = formulas::averaging_rate(op.rate, *io.in(2));
    kernels::cpu::move_average(count, io.in(0), io.in(1), op.gain, rate, io.out(0));
  }};
}

Kernel weight_penalty(const WeightPenalty& op, const Signature& types) {
  const auto run = [op, count = types.in[0].elements()](const Operands& io) {
    *io.out(0) = op.decay * kernels::cpu::sum_of_squares(count, io.in(0), io.scratch) / 2;
  };
  return {run, kernels::cpu::sum_of_squares_scratch_bytes()};
}

}  // namespace

void add_update(Kernels& kernels) {
  kernels.floats_only.add(apply_update, clip_norm, trusted_step, moving_average, weight_penalty);
}

}  // namespace tic::cpu
