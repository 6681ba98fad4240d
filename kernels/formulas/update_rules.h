#pragma once

#include <cmath>
#include <type_traits>
#include <variant>

#include "kernels/formulas/host_device.h"

// Optimizers, one weight at a time: TensorFlow's, unless they say otherwise. A rule keeps kSlots
// numbers for each weight, and kPowers numbers for the whole model, each of which is multiplied by
// a constant after every step.
namespace tic::formulas {

constexpr int kMaxSlots = 2;
constexpr int kMaxPowers = 2;

struct StepScalars {
  float rate;
  float powers[kMaxPowers];
};

struct WeightState {
  float weight;
  float slots[kMaxSlots];
};

struct Sgd {
  static constexpr int kSlots = 0;
  static constexpr int kPowers = 0;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    return {old.weight - step.rate * gradient, {}};
  }
};

struct Momentum {
  static constexpr int kSlots = 1;
  static constexpr int kPowers = 0;
  float momentum;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    const float velocity = momentum * old.slots[0] + gradient;
    return {old.weight - step.rate * velocity, {velocity}};
  }
};

struct Nesterov {
  static constexpr int kSlots = 1;
  static constexpr int kPowers = 0;
  float momentum;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    const float velocity = momentum * old.slots[0] + gradient;
    return {old.weight - step.rate * (gradient + momentum * velocity), {velocity}};
  }
};

// TensorFlow adds epsilon under the root. Slim's default epsilon is 1.0, so the more common form,
// with epsilon outside, would train a different model.
struct RmsProp {
  static constexpr int kSlots = 2;
  static constexpr int kPowers = 0;
  float decay;
  float momentum;
  float epsilon;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    const float square = decay * old.slots[0] + (1 - decay) * gradient * gradient;
    const float move = momentum * old.slots[1] + step.rate * gradient / sqrtf(square + epsilon);
    return {old.weight - move, {square, move}};
  }
};

// TensorFlow corrects the bias in the rate, so epsilon is added to the root of the uncorrected mean
// square.
struct Adam {
  static constexpr int kSlots = 2;
  static constexpr int kPowers = 2;
  float beta1;
  float beta2;
  float epsilon;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    const float rate = step.rate * sqrtf(1 - step.powers[1]) / (1 - step.powers[0]);
    const float mean = beta1 * old.slots[0] + (1 - beta1) * gradient;
    const float square = beta2 * old.slots[1] + (1 - beta2) * gradient * gradient;
    return {old.weight - rate * mean / (sqrtf(square) + epsilon), {mean, square}};
  }
};

// timm's. Its step depends on a whole variable, so in place of the next weight it gives the
// direction, which TrustedStep then follows.
struct Lamb {
  static constexpr int kSlots = 2;
  static constexpr int kPowers = 2;
  float beta1;
  float beta2;
  float epsilon;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, float decay,
                                     StepScalars step) const {
    const float mean = beta1 * old.slots[0] + (1 - beta1) * gradient;
    const float square = beta2 * old.slots[1] + (1 - beta2) * gradient * gradient;
    const float deviation = sqrtf(square) * (1 / sqrtf(1 - step.powers[1])) + epsilon;
    return {mean / ((1 - step.powers[0]) * deviation) + decay * old.weight, {mean, square}};
  }
};

// PyTorch's. It goes in the same direction as LAMB, at the plain rate.
struct AdamW {
  static constexpr int kSlots = Lamb::kSlots;
  static constexpr int kPowers = Lamb::kPowers;
  Lamb direction;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, float decay,
                                     StepScalars step) const {
    WeightState next = direction(old, gradient, decay, step);
    next.weight = old.weight - step.rate * next.weight;
    return next;
  }
};

struct Adagrad {
  static constexpr int kSlots = 1;
  static constexpr int kPowers = 0;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    const float squares = old.slots[0] + gradient * gradient;
    return {old.weight - step.rate * gradient / sqrtf(squares), {squares}};
  }
};

struct Adadelta {
  static constexpr int kSlots = 2;
  static constexpr int kPowers = 0;
  float rho;
  float epsilon;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    const float square = rho * old.slots[0] + (1 - rho) * gradient * gradient;
    const float move = gradient * sqrtf(old.slots[1] + epsilon) / sqrtf(square + epsilon);
    const float move_square = rho * old.slots[1] + (1 - rho) * move * move;
    return {old.weight - step.rate * move, {square, move_square}};
  }
};

struct Ftrl {
  static constexpr int kSlots = 2;
  static constexpr int kPowers = 0;
  float rate_power;
  float l1;
  float l2;

  TIC_FORMULA WeightState operator()(WeightState old, float gradient, StepScalars step) const {
    if (step.rate == 0) return old;  // A warm-up starts there, and this rule divides by the rate.
    const float squares = old.slots[0] + gradient * gradient;
    const float growth = raised(squares) - raised(old.slots[0]);
    const float linear = old.slots[1] + gradient - growth * old.weight / step.rate;
    const float quadratic = raised(squares) / step.rate + 2 * l2;
    const bool is_zero = fabsf(linear) <= l1;
    return {is_zero ? 0 : (copysignf(l1, linear) - linear) / quadratic, {squares, linear}};
  }

  TIC_FORMULA float raised(float squares) const {
    return rate_power == -0.5F ? sqrtf(squares) : powf(squares, -rate_power);
  }
};

using UpdateRule =
    std::variant<Sgd, Momentum, Nesterov, RmsProp, Adam, AdamW, Lamb, Adagrad, Adadelta, Ftrl>;

// Such a rule takes the weight decay apart from the gradient, so the decay is no part of the loss.
template <typename Rule>
constexpr bool kDecouplesDecay = std::is_same_v<Rule, AdamW> || std::is_same_v<Rule, Lamb>;

template <typename Rule>
TIC_FORMULA WeightState apply_rule(const Rule& rule, WeightState old, float gradient, float decay,
                                   StepScalars step) {
  if constexpr (kDecouplesDecay<Rule>) {
    return rule(old, gradient, decay, step);
  } else {
    return rule(old, gradient + decay * old.weight, step);
  }
}

}  // namespace tic::formulas
