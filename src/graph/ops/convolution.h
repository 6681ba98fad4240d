#pragma once

#include <string_view>

#include "graph/graph.h"
#include "graph/ops/window.h"

// Ops that multiply by weights. In the comments, dx is the loss's gradient with respect to x.
namespace tic {

// (x, weights [height, width, channels in, channels out]) -> y.
struct Conv {
  static constexpr std::string_view kName = "Conv";
  Window window;

  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (dy, weights) -> dx.
struct ConvInputGrad {
  static constexpr std::string_view kName = "ConvInputGrad";
  Window window;
  Shape input_shape;

  Types infer(const Types& in) const { return {in[0].reshaped(input_shape)}; }
};

// (dy, x) -> dweights.
struct ConvWeightGrad {
  static constexpr std::string_view kName = "ConvWeightGrad";
  Window window;

  Types infer(const Types& in) const;
};

// (x, weights [height, width, channels, 1]) -> y, each channel on its own. With a channel
// multiplier m, x comes from RepeatChannels, and the same weights are shaped [..., channels / m,
// m].
struct Depthwise {
  static constexpr std::string_view kName = "Depthwise";
  Window window;

  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (dy, x, weights) -> dx, dweights. One op, as one pass over memory gives both.
struct DepthwiseGrad {
  static constexpr std::string_view kName = "DepthwiseGrad";
  Window window;

  Types infer(const Types& in) const { return {in[1], in[2]}; }
};

// (x, weights [values in an example of x, depth]) -> y [batch, 1, 1, depth].
struct Dense {
  static constexpr std::string_view kName = "Dense";

  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (dy, weights) -> dx.
struct DenseInputGrad {
  static constexpr std::string_view kName = "DenseInputGrad";
  Shape input_shape;

  Types infer(const Types& in) const { return {in[0].reshaped(input_shape)}; }
};

// (dy, x) -> dweights.
struct DenseWeightGrad {
  static constexpr std::string_view kName = "DenseWeightGrad";

  Types infer(const Types& in) const;
};

}  // namespace tic
