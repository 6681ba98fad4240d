#include "ops/update.h"

#include <algorithm>
#include <variant>

#include "backends/reference/families.h"
#include "kernels/formulas/averaging.h"
#include "ops/record.h"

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
      const float gradient = io.in(slots + 1)[i] + decay * state.weight;
      state = std::visit([&](const auto& rule) { return rule(state, gradient, step); }, op.rule);
      io.out(0)[i] = state.weight;
      for (int k = 0; k < slots; ++k) io.out(1 + k)[i] = state.slots[k];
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
    using formulas::kValuesInAPeak;
    if (has_just_failed(*io.in<formulas::StepRecord>(2))) {
      for (int64_t i = 0; i < count; ++i) {
        io.out(0)[i] = formulas::peak_of(io.in(1) + i * kValuesInAPeak, kValuesInAPeak);
      }
    } else if (io.out(0) != io.in(0)) {
      std::copy_n(io.in(0), count, io.out(0));
    }
  };
  return {.run = run, .bytes_moved = types.in[2].bytes()};
}

}  // namespace

void add_update(KernelTable& table) {
  table.add(apply_update, moving_average, record_step, keep_peaks);
}

}  // namespace tic::reference
