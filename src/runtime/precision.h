#pragma once

#include <string_view>

#include "base/tensor_type.h"

namespace tic {

// Weights, statistics, the loss and all sums are float32 in each.
enum class Precision {
  kFloat32,
  kTf32,     // Convolutions and dense layers round their factors to 11 bits.
  kBfloat16  // Images and their gradients are stored in 16 bits.
};

// As --precision spells them, in the order above.
constexpr std::string_view kPrecisionNames[] = {"fp32", "tf32", "bf16"};

constexpr std::string_view name_of(Precision precision) {
  return kPrecisionNames[static_cast<int>(precision)];
}

constexpr DType image_type_of(Precision precision) {
  return precision == Precision::kBfloat16 ? DType::kBfloat16 : DType::kFloat32;
}

}  // namespace tic
