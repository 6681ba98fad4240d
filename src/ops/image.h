#pragma once

#include <cstdint>
#include <string_view>

#include "graph/graph.h"
#include "kernels/formulas/colour.h"

// The part of preprocessing that runs on the device. `jitter` is a formulas::Jitter for each
// example.
namespace tic {

// (uint8 or float pixels with 1 or 3 channels, jitter) -> images with `channels` channels,
// after brightness, saturation, gray and scaling.
struct ConvertPixels {
  static constexpr std::string_view kName = "ConvertPixels";
  formulas::PixelScaling scaling;
  int64_t channels = 3;
  DType dtype = DType::kFloat32;

  Types infer(const Types& in) const {
    Shape shape = in[0].shape;
    ensure(channels == 1 || channels == shape.back(), "colour is kept, or turned to gray");
    shape.back() = channels;
    return {{dtype, shape}};
  }
};

// (images, jitter) -> images after contrast, each with a mean of zero and a deviation of one.
// The deviation divided by is at least 1 / sqrt(values in an image).
struct Standardize {
  static constexpr std::string_view kName = "Standardize";
  static constexpr bool kInPlace = true;

  Types infer(const Types& in) const { return {in[0]}; }
};

}  // namespace tic
