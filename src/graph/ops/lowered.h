#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "graph/ops/basic.h"
#include "graph/ops/window.h"

// Ops that only the lowering pass makes, for a device whose convolutions are a library's. Packed
// weights are [channels out, height, width, channels in], of the images' element type. They may
// have more channels in than the weights do, and those are zeros.
namespace tic {

// () -> a Fill that is done once, when its program is made.
struct Constant {
  static constexpr std::string_view kName = "Constant";
  Fill fill;

  Types infer(const Types& in) const { return fill.infer(in); }
};

// (weights...) -> each of them, packed.
struct PackWeights {
  static constexpr std::string_view kName = "PackWeights";
  Types packed;

  Types infer(const Types& /*in*/) const { return packed; }
};

// (gradients of packed weights...) -> the gradients of the weights.
struct UnpackGradients {
  static constexpr std::string_view kName = "UnpackGradients";
  Types unpacked;

  Types infer(const Types& /*in*/) const { return unpacked; }
};

// (x) -> x with channels of zeros added, up to kChannels.
struct PadForTensorCores {
  static constexpr std::string_view kName = "PadForTensorCores";
  static constexpr int64_t kChannels = 8;  // What tensor cores take at once, in bfloat16.

  Types infer(const Types& in) const {
    const Shape& x = in[0].shape;
    return {in[0].reshaped({x[0], x[1], x[2], kChannels})};
  }
};

// (x, packed weights) -> y.
struct PackedConv {
  static constexpr std::string_view kName = "PackedConv";
  Window window;

  Types infer(const Types& in) const { return {window.output_type(in[0], in[1].shape[0])}; }
};

// (dy, packed weights) -> dx.
struct PackedConvInputGrad {
  static constexpr std::string_view kName = "PackedConvInputGrad";
  Window window;
  Shape input_shape;

  Types infer(const Types& in) const { return {in[0].reshaped(input_shape)}; }
};

// (sum, dy, packed weights) -> sum + dx.
struct AddConvInputGrad {
  static constexpr std::string_view kName = "AddConvInputGrad";
  static constexpr bool kInPlace = true;
  Window window;

  Types infer(const Types& in) const { return {in[0]}; }
};

// (dy, x) -> the gradient of the packed weights.
struct PackedConvWeightGrad {
  static constexpr std::string_view kName = "PackedConvWeightGrad";
  Window window;

  Types infer(const Types& in) const {
    return {in[0].reshaped(
        {in[0].shape.back(), window.size.height, window.size.width, in[1].shape.back()})};
  }
};

}  // namespace tic
