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
    state = rule(state, update.gradient[i] + update.weight_decay * state.weight, update.step);
    update.next_weights[i] = state.weight;
    for (int k = 0; k < Rule::kSlots; ++k) update.next_slots[k][i] = state.slots[k];
  }
}

void apply_update(const formulas::UpdateRule& rule, const Update& update) {
  Update without_decay = update;
  without_decay.weight_decay = 0;
  split_work(update.count, 1, [&](const Share& share) {
    const int64_t border = std::clamp(update.undecayed, share.begin, share.end);
    const auto apply = [&](const auto& chosen) {
      update_share(chosen, without_decay, {share.worker, share.begin, border});
      update_share(chosen, update, {share.worker, border, share.end});
    };
    std::visit(apply, rule);
  });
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

}  // namespace tic::kernels::cpu
#endif
