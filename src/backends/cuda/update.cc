#include "graph/ops/update.h"

#include "backends/cuda/families.h"
#include "graph/ops/record.h"
#include "kernels/cuda/update.h"

namespace tic::cuda {
namespace {

Kernel apply_update(const ApplyUpdate& op, const Signature& types, Context& gpu) {
  return {[op, count = types.in[0].elements(), &gpu](const Operands& io) {
    const int slots = op.slots();
    kernels::cuda::Update update{.count = count,
                                 .weight_decay = op.weight_decay,
                                 .undecayed = op.undecayed,
                                 .old = {io.in(0)},
                                 .next = {io.out(0)},
                                 .gradient = io.in(slots + 1),
                                 .rate = io.in(slots + 2)};
    for (int k = 0; k < slots; ++k) {
      update.old.slots[k] = io.in(1 + k);
      update.next.slots[k] = io.out(1 + k);
    }
    for (int k = 0; k < op.powers(); ++k) update.powers[k] = io.in(slots + 3 + k);
    kernels::cuda::apply_update(op.rule, update, gpu.stream());
  }};
}

Kernel clip_norm(const ClipNorm& op, const Signature& types, Context& gpu) {
  return {[op, count = types.in[0].elements(), &gpu](const Operands& io) {
    kernels::cuda::clip_norm(count, op.max_norm, io.in(0), io.in(1), io.out(0), gpu.stream());
  }};
}

Kernel trusted_step(const TrustedStep& /*op*/, const Signature& types, Context& gpu) {
  const int64_t chunks = types.in[3].shape[0];
  Kernel kernel = kernel_of(types, gpu, [chunks](const Call& call) {
    const Operands& io = call.io;
    kernels::cuda::take_trusted_step({.chunk_count = chunks,
                                      .chunks = io.in<formulas::Chunk>(3),
                                      .rate = io.in(2),
                                      .weights = io.in(0),
                                      .direction = io.in(1),
                                      .next_weights = io.out(0)},
                                     io.scratch, call.stream);
  });
  kernel.bytes_moved = types.bytes() + types.in[0].bytes() + types.in[1].bytes();
  return with_second_stage(kernel, chunks * sizeof(formulas::Squares));
}

Kernel moving_average(const MovingAverage& op, const Signature& types, Context& gpu) {
  return {[op, count = types.in[0].elements(), &gpu](const Operands& io) {
    kernels::cuda::moving_average(count, {op.rate, io.in(2), op.gain}, io.in(0), io.in(1),
                                  io.out(0), gpu.stream());
  }};
}

Kernel record_step(const RecordStep& /*op*/, const Signature& /*types*/, Context& gpu) {
  return {[&gpu](const Operands& io) {
    kernels::cuda::record_step(io.in<formulas::StepRecord>(0), io.in(1), io.in(2),
                               io.out<formulas::StepRecord>(0), gpu.stream());
  }};
}

Kernel keep_peaks(const KeepPeaks& /*op*/, const Signature& types, Context& gpu) {
  const auto run = [count = types.out[0].elements(), &gpu](const Operands& io) {
    kernels::cuda::keep_peaks(count, io.in(0), io.in(1), io.in<formulas::StepRecord>(2), io.out(0),
                              gpu.stream());
  };
  return {.run = run, .bytes_moved = types.in[2].bytes()};
}

}  // namespace

void add_update(KernelTable& table, Context& gpu) {
  table.add_with(gpu, apply_update, clip_norm, trusted_step, moving_average, record_step,
                 keep_peaks);
}

}  // namespace tic::cuda
