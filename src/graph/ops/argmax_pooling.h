#pragma once

#include <string_view>

#include "graph/graph.h"
#include "graph/ops/window.h"

// A max pool and its gradient, as the lowering pass makes them. `argmax` is an image like y, which
// says which cell of each window, in row-major order, held the maximum.
namespace tic {

// (x) -> y, argmax.
struct MaxPoolAndArgmax {
  static constexpr std::string_view kName = "MaxPoolAndArgmax";
  Window window;

  Types infer(const Types& in) const { return Types(2, window.output_type(in[0], in[0].shape[3])); }
};

// (dy, argmax) -> dx.
struct MaxUnpool {
  static constexpr std::string_view kName = "MaxUnpool";
  Window window;
  Shape input_shape;

  Types infer(const Types& in) const { return {in[0].reshaped(input_shape)}; }
};

}  // namespace tic
