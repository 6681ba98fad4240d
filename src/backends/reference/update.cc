#include "graph/ops/update.h"

#include <algorithm>
#include <span>
#include <variant>
#include <vector>

#include "backends/reference/families.h"
#include "graph/ops/record.h"
#include "kernels/formulas/averaging.h"
#include "kernels/formulas/norms.h"

namespace tic::reference {
namespace {

Kernel apply_update(const ApplyUpdate& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    const int slots = op.slots();
    formulas::StepScalars step{.rate = *io.in(slots + 2)};
    for (int k = 0; k < op.powers(); ++k) step.powers[k] = *io.in(slots + 3 + k);

    for (int64_t i = 0; i < count; ++i) {
      formulas::WeightState state{.weight = io.in(0)[i]};
      for (int k = 0; k < slots; ++k) state.slots[k] = io.in(1 + k)[i];
      const float decay = i < op.undecayed ? 0 : op.weight_decay;
      const float gradient = io.in(slots + 1)[i];
      state = std::visit(
          [&](const auto& rule) { return apply_rule(rule, state, gradient, decay, step); },
          op.rule);
      io.out(0)[i] = state.weight;
      for (int k = 0; k < slots; ++k) io.out(1 + k)[i] = state.slots[k];
    }
  }};
}

Kernel clip_norm(const ClipNorm& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    const float factor = formulas::clipping_factor(op.max_norm, *io.in(1));
    for (int64_t i = 0; i < count; ++i) io.out(0)[i] = io.in(0)[i] * factor;
  }};
}

Kernel trusted_step(const TrustedStep& /*op*/, const Signature& types) {
  return {[count = types.in[3].shape[0]](const Operands& io) {
    const float* weights = io.in(0);
    const float* direction = io.in(1);
    const std::span chunks(io.in<formulas::Chunk>(3), count);
    std::vector<formulas::Squares> squares(count);
    for (int64_t k = 0; k < count; ++k) {
      for (int64_t i = chunks[k].values.begin; i < chunks[k].values.end; ++i) {
        squares[k] += {double{weights[i]} * weights[i], double{direction[i]} * direction[i]};
      }
    }
    for (const auto& [values, norm_chunks] : chunks) {
      formulas::Squares total;
      for (int64_t k = norm_chunks.begin; k < norm_chunks.end; ++k) total += squares[k];
      const double rate = double{*io.in(2)} * trust_ratio(total);
      for (int64_t i = values.begin; i < values.end; ++i)
        io.out(0)[i] = weights[i] - rate * direction[i];
    }
  }};
}

Kernel moving_average(const MovingAverage& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    const double rate = formulas::averaging_rate(op.rate, *io.in(2));
    for (int64_t i = 0; i < count; ++i) {
      io.out(0)[i] = io.in(0)[i] + rate * (double{io.in(1)[i]} * op.gain - io.in(0)[i]);
    }
  }};
}

Kernel record_step(const RecordStep& /*op*/, const Signature& /*types*/) {
  return {[](const Operands& io) {
    *io.out<formulas::StepRecord>(0) =
        next_record(*io.in<formulas::StepRecord>(0), *io.in(1), *io.in(2));
  }};
}

Kernel keep_peaks(const KeepPeaks& /*op*/, const Signature& types) {
  const auto run = [count = types.out[0].elements()](const Operands& io) {
    using formulas::kValuesPerPeak;
    if (has_just_failed(*io.in<formulas::StepRecord>(2))) {
      for (int64_t i = 0; i < count; ++i) {
        io.out(0)[i] = formulas::peak_of(io.in(1) + i * kValuesPerPeak, kValuesPerPeak);
      }
    } else if (io.out(0) != io.in(0)) {
      std::copy_n(io.in(0), count, io.out(0));
    }
  };
  return {.run = run, .bytes_moved = types.in[2].bytes()};
}

}  // namespace

void add_update(KernelTable& table) {
  table.add(apply_update, clip_norm, trusted_step, moving_average, record_step, keep_peaks);
}

}  // namespace tic::reference
