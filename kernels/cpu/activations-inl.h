// The activations of formulas/activation.h, on vectors.
#if defined(TIC_KERNELS_CPU_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIC_KERNELS_CPU_ACTIVATIONS_INL_H
#undef TIC_KERNELS_CPU_ACTIVATIONS_INL_H
#else
#define TIC_KERNELS_CPU_ACTIVATIONS_INL_H
#endif

#include <numbers>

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

struct HardSwish {
  Clamp clamp;

  template <typename D>
  HWY_INLINE hn::Vec<D> ramp(D d, hn::Vec<D> x) const {
    const auto climbed = hn::Sub(clamp.apply(d, x), hn::Set(d, clamp.bounds.low));
    return hn::Mul(climbed, hn::Set(d, formulas::kRampSlope));
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> x) const {
    return hn::Mul(x, ramp(d, x));
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> backward(D d, hn::Vec<D> x, hn::Vec<D> dy) const {
    const auto ramp_slope = clamp.backward(d, x, hn::Set(d, formulas::kRampSlope));
    return hn::Mul(dy, hn::MulAdd(x, ramp_slope, ramp(d, x)));
  }
};

// With the coefficients from the constant upwards.
template <typename D, typename... Higher>
HWY_INLINE hn::Vec<D> polynomial(D d, [[maybe_unused]] hn::Vec<D> x, float constant,
                                 Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return hn::Set(d, constant);
  } else {
    return hn::MulAdd(polynomial(d, x, higher...), x, hn::Set(d, constant));
  }
}

constexpr float kLog2OfE = std::numbers::log2e_v<float>;

// 2^x, to two units in the last place, and never zero or infinite. Highway's Exp also serves
// denormal results, and takes twice as long.
template <typename D>
HWY_INLINE hn::Vec<D> power_of_two(D d, hn::Vec<D> x) {
  x = Clamp{{.low = -125, .high = 125}}.apply(d, x);
  // Adding this leaves the nearest whole number, with the exponent's bias, in the lowest bits.
  const auto rounder = hn::Set(d, 0x1.8p23F + 127);
  const auto rounded = hn::Add(x, rounder);
  const auto of_whole = hn::ShiftLeft<23>(hn::BitCast(hn::RebindToSigned<D>(), rounded));
  // NOLINTNEXTLINE(modernize-use-std-numbers): fitted coefficients, of which one is near ln 2.
  const auto of_fraction = polynomial(d, hn::Sub(x, hn::Sub(rounded, rounder)), 1.0F, 0.693146978F,
                                      0.240222421F, 0.0555073375F, 0.00967151289F, 0.00132647241F);
  return hn::Mul(of_fraction, hn::BitCast(d, of_whole));
}

// A sigmoid, or SiLU. Only gates have the first, which is not worth loops of its own.
struct Logistic {
  bool is_silu;

  template <typename D>
  HWY_INLINE hn::Vec<D> sigmoid(D d, hn::Vec<D> x) const {
    const auto one = hn::Set(d, 1);
    return hn::Div(one, hn::Add(one, power_of_two(d, hn::Mul(x, hn::Set(d, -kLog2OfE)))));
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> x) const {
    const auto share = sigmoid(d, x);
    return is_silu ? hn::Mul(x, share) : share;
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> backward(D d, hn::Vec<D> x, hn::Vec<D> dy) const {
    const auto share = sigmoid(d, x);
    const auto its_slope = hn::NegMulAdd(share, share, share);
    return hn::Mul(dy, is_silu ? hn::MulAdd(x, its_slope, share) : its_slope);
  }
};

struct Gelu {
  // exp(-x^2 / 2).
  template <typename D>
  HWY_INLINE hn::Vec<D> bell(D d, hn::Vec<D> x) const {
    return power_of_two(d, hn::Mul(hn::Mul(x, x), hn::Set(d, -kLog2OfE / 2)));
  }

  // By Abramowitz and Stegun's 7.1.26, which is within 1e-7 of it.
  template <typename D>
  HWY_INLINE hn::Vec<D> share_below(D d, hn::Vec<D> x, hn::Vec<D> bell_at_x) const {
    const auto one = hn::Set(d, 1);
    const auto t =
        hn::Div(one, hn::MulAdd(hn::Abs(x), hn::Set(d, 0.3275911F * formulas::kRootOfAHalf), one));
    const auto ratio = polynomial(d, t, 0.254829592F / 2, -0.284496736F / 2, 1.421413741F / 2,
                                  -1.453152027F / 2, 1.061405429F / 2);
    const auto tail = hn::Mul(ratio, hn::Mul(t, bell_at_x));
    return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), tail, hn::Sub(one, tail));
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> x) const {
    return hn::Mul(x, share_below(d, x, bell(d, x)));
  }

  template <typename D>
  HWY_INLINE hn::Vec<D> backward(D d, hn::Vec<D> x, hn::Vec<D> dy) const {
    const auto bell_at_x = bell(d, x);
    const auto scaled = hn::Mul(x, hn::Set(d, formulas::kPeakOfNormal));
    return hn::Mul(dy, hn::MulAdd(scaled, bell_at_x, share_below(d, x, bell_at_x)));
  }
};

// Calls loop(one of the structs above), so that the choice is made outside the loop.
template <typename Loop>
HWY_INLINE void with_activation(formulas::Activation activation, const Loop& loop) {
  using enum formulas::Activation::Kind;
  switch (activation.kind) {
    case kClamp:
      return loop(Clamp{activation});
    case kHardSwish:
      return loop(HardSwish{{activation}});
    case kSigmoid:
    case kSilu:
      return loop(Logistic{activation.kind == kSilu});
    case kGelu:
      return loop(Gelu{});
  }
}

}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
