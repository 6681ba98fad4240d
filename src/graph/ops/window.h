#pragma once

#include <cstdint>

#include "base/tensor_type.h"
#include "kernels/formulas/sweep.h"

namespace tic {

// SAME gives ceil(input / stride) outputs, and puts an odd cell of padding at the bottom or the
// right. VALID pads nothing. Centred gives as many outputs as SAME, but centres the first window on
// the first input, as ResNets do: for odd windows, it is PyTorch's `padding = window // 2`.
enum class Padding { kSame, kValid, kCentred };
using enum Padding;

struct Window {
  Size size;
  int stride = 1;
  Padding padding = kSame;

  formulas::Sweep sweep(const Shape& images) const;
  TensorType output_type(const TensorType& images, int64_t depth) const;

  bool operator==(const Window&) const = default;
};

}  // namespace tic
