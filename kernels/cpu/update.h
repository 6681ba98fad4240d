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
  int64_t undecayed;  // The first `undecayed` weights get no weight decay.
  formulas::StepScalars step;
  const float* gradient;
  const float* weights;
  float* next_weights;
  const float* slots[formulas::kMaxSlots];
  float* next_slots[formulas::kMaxSlots];
};

void apply_update(const formulas::UpdateRule& rule, const Update& update);

// The scratch memory holds a formulas::Squares for each chunk.
struct TrustedStep {
  std::span<const formulas::Chunk> chunks;
  float rate;
  const float* weights;
  const float* direction;
  float* next_weights;
};

void take_trusted_step(const TrustedStep& step, std::byte* scratch);

}  // namespace tic::kernels::cpu
