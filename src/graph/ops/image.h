#pragma once

#include <cstdint>
#include <string_view>

#include "graph/graph.h"
#include "kernels/formulas/colour.h"
#include "kernels/formulas/mixing.h"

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

// (x, a formulas::Mix for each pair) -> x, with examples 2k and 2k + 1 mixed. An odd last one stays
// as it is. x is images, or else [batch, values], which are taken as images of one pixel.
struct MixPairs {
  static constexpr std::string_view kName = "MixPairs";
  static constexpr bool kInPlace = true;

  static TensorType mixes_type(int64_t batch) {
    return floats({(batch + 1) / 2, sizeof(formulas::Mix) / sizeof(float)});
  }
  static Shape as_images(const Shape& x) { return x.size() == 4 ? x : Shape{x[0], 1, 1, x[1]}; }

  Types infer(const Types& in) const {
    ensure(in[1] == mixes_type(in[0].shape[0]), "each pair has a mix");
    return {in[0]};
  }
};

}  // namespace tic
