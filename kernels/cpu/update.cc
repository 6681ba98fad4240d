#include "kernels/cpu/update.h"

#include <algorithm>
#include <variant>

#include "kernels/cpu/parallel.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/update.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

// The rules are scalar, so that GPUs share them. The compiler vectorises this for each target.
template <typename Rule>
void update_share(Rule rule, Update update, Share share) {
  // Arrays that are updated in place overlap exactly, which is harmless.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (int64_t i = share.begin; i < share.end; ++i) {
    formulas::WeightState state{.weight = update.weights[i]};
    for (int k = 0; k < Rule::kSlots; ++k) state.slots[k] = update.slots[k][i];
    state = apply_rule(rule, state, update.gradient[i], update.weight_decay, update.step);
    update.next_weights[i] = state.weight;
    for (int k = 0; k < Rule::kSlots; ++k) update.next_slots[k][i] = state.slots[k];
  }
}

void apply_update(const formulas::UpdateRule& rule, const Update& update) {
  Update without_decay = update;
  without_decay.weight_decay = 0;
  parallel_for(update.count, 1, [&](const Share& share) {
    const int64_t border = std::clamp(update.undecayed, share.begin, share.end);
    const auto apply = [&](const auto& chosen) {
      update_share(chosen, without_decay, {share.worker, share.begin, border});
      update_share(chosen, update, {share.worker, border, share.end});
    };
    std::visit(apply, rule);
  });
}

formulas::Squares squares_of(const TrustedStep& step, formulas::Range values) {
  float of_weights = 0;
  float of_direction = 0;
#pragma omp simd reduction(+ : of_weights, of_direction)
  for (int64_t i = values.begin; i < values.end; ++i) {
    of_weights += step.weights[i] * step.weights[i];
    of_direction += step.direction[i] * step.direction[i];
  }
  return {of_weights, of_direction};
}

void update_chunk(const TrustedStep& step, formulas::Chunk chunk,
                  const formulas::Squares* squares) {
  formulas::Squares total;
  for (int64_t k = chunk.norm_chunks.begin; k < chunk.norm_chunks.end; ++k) total += squares[k];
  const float rate = step.rate * trust_ratio(total);
#pragma omp simd
  for (int64_t i = chunk.values.begin; i < chunk.values.end; ++i) {
    step.next_weights[i] = step.weights[i] - rate * step.direction[i];
  }
}

void take_trusted_step(const TrustedStep& step, std::byte* scratch) {
  auto* squares = reinterpret_cast<formulas::Squares*>(scratch);
  const auto for_each_chunk = [&](const auto& visit) {
    parallel_for(std::ssize(step.chunks), formulas::kMaxChunkSize, [&](const Share& share) {
      for (int64_t k = share.begin; k < share.end; ++k) visit(k);
    });
  };
  for_each_chunk([&](int64_t k) { squares[k] = squares_of(step, step.chunks[k].values); });
  for_each_chunk([&](int64_t k) { update_chunk(step, step.chunks[k], squares); });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(apply_update);
void apply_update(const formulas::UpdateRule& rule, const Update& update) {
  HWY_DYNAMIC_DISPATCH(apply_update)(rule, update);
}

HWY_EXPORT(take_trusted_step);
void take_trusted_step(const TrustedStep& step, std::byte* scratch) {
  HWY_DYNAMIC_DISPATCH(take_trusted_step)(step, scratch);
}

}  // namespace tic::kernels::cpu
#endif
