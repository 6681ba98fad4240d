#pragma once

#include <string_view>

#include "graph/graph.h"
#include "graph/ops/window.h"

// Pools ignore padding: it is no candidate for a maximum, and does not count in an average.
namespace tic {

// (x) -> y.
struct MaxPool {
  static constexpr std::string_view kName = "MaxPool";
  Window window;

  Types infer(const Types& in) const { return {window.output_type(in[0], in[0].shape[3])}; }
  Values gradient(const Backward& b) const;
};

// (dy, x) -> dx. Of equal maxima, the first in row-major order gets the gradient.
struct MaxPoolGrad {
  static constexpr std::string_view kName = "MaxPoolGrad";
  Window window;

  Types infer(const Types& in) const { return {in[1]}; }
};

// (x) -> y.
struct AvgPool {
  static constexpr std::string_view kName = "AvgPool";
  Window window;

  Types infer(const Types& in) const { return {window.output_type(in[0], in[0].shape[3])}; }
  Values gradient(const Backward& b) const;
};

// (dy) -> dx.
struct AvgPoolGrad {
  static constexpr std::string_view kName = "AvgPoolGrad";
  Window window;
  Shape input_shape;

  Types infer(const Types& in) const { return {in[0].reshaped(input_shape)}; }
};

}  // namespace tic
