// The activations of formulas/activation.h, on vectors.
#if defined(TIC_KERNELS_CPU_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIC_KERNELS_CPU_ACTIVATIONS_INL_H
#undef TIC_KERNELS_CPU_ACTIVATIONS_INL_H
#else
#define TIC_KERNELS_CPU_ACTIVATIONS_INL_H
#endif

#include "kernels/cpu/vectors-inl.h"
#include "kernels/formulas/activation.h"

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {

struct Clamp {
  formulas::Activation bounds;

  // NaN must stay NaN. Only x86's Min and Max promise that, and only of their second operand.
  template <typename D>
  HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> x) const {
    const auto low = hn::Set(d, bounds.low);
    const auto high = hn::Set(d, bounds.high);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
    return hn::Min(high, hn::Max(low, x));
#else
    return hn::IfThenElse(hn::Lt(x, low), low, hn::IfThenElse(hn::Gt(x, high), high, x));
#endif
  }

  // The gradient at x, from that at the result.
  template <typename D>
  HWY_INLINE hn::Vec<D> backward(D d, hn::Vec<D> x, hn::Vec<D> dy) const {
    const auto is_above_low = hn::Gt(x, hn::Set(d, bounds.low));
    return hn::IfThenElseZero(hn::And(is_above_low, hn::Lt(x, hn::Set(d, bounds.high))), dy);
  }
};

struct Swish {
  Clamp clamp;

  template <typename D>
  HWY_INLINE hn::Vec<D> ramp(D d, hn::Vec<D> x) const {
    const auto climbed = hn::Sub(clamp.apply(d, x), hn::Set(d, clamp.bounds.low));
    return hn::Mul(climbed, hn::Set(d, clamp.bounds.ramp_slope));
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> x) const {
    return hn::Mul(x, ramp(d, x));
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> backward(D d, hn::Vec<D> x, hn::Vec<D> dy) const {
    const auto ramp_slope = clamp.backward(d, x, hn::Set(d, clamp.bounds.ramp_slope));
    return hn::Mul(dy, hn::MulAdd(x, ramp_slope, ramp(d, x)));
  }
};

// Calls loop(a Clamp or a Swish), so that the choice is made outside the loop.
template <typename Loop>
HWY_INLINE void with_activation(formulas::Activation activation, const Loop& loop) {
  if (is_swish(activation)) return loop(Swish{{activation}});
  loop(Clamp{activation});
}

}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
