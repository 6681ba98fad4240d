#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/formulas/norms.h"
#include "kernels/formulas/update_rules.h"

namespace tic::kernels::cpu {

// Each next array may be the same memory as the one that it follows.
struct Update {
  int64_t count;
  float weight_decay;
  int64_t undecayed;  // So many at the start are spared the decay.
  formulas::StepScalars step;
  const float* gradient;
  const float* weights;
  float* next_weights;
  const float* slots[formulas::kMaxSlots];
  float* next_slots[formulas::kMaxSlots];
};

void apply_update(const formulas::UpdateRule& rule, const Update& update);

// The scratch memory holds a formulas::Squares for each piece.
struct TrustedStep {
  std::span<const formulas::Piece> pieces;
  float rate;
  const float* weights;
  const float* direction;
  float* next_weights;
};

void take_trusted_step(const TrustedStep& step, std::byte* scratch);

}  // namespace tic::kernels::cpu
