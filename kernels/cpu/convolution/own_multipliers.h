#pragma once

#include "kernels/cpu/convolution/multiplier.h"

// The multipliers that use product.h.
namespace tic::kernels::cpu {

class FloatMultiplier : public Multiplier {
 public:
  FloatMultiplier(const Plan& plan, formulas::Range channels, ScratchAllocator& memory);

  void read_weights(Method& method, const float* weights) override;
  void multiply(const Block& block, const Matrices& dweights, Lookahead& ahead) override;

 private:
  const Plan& plan_;
  Matrices weights_;
};

class PairMultiplier : public Multiplier {
 public:
  PairMultiplier(const Plan& plan, formulas::Range channels, ScratchAllocator& memory);

  void read_weights(Method& method, const float* weights) override;
  void multiply(const Block& block, const Matrices& dweights, Lookahead& ahead) override;

 private:
  const Plan& plan_;
  int64_t channels_;
  Matrices weights_;  // Half as high as in floats.
  int64_t unpaired_step_;
  float* unpaired_panels_;  // One for each point.
  Rows paired_patches_;
};

}  // namespace tic::kernels::cpu
