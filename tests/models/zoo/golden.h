#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "base/random.h"
#include "base/tensor.h"
#include "tests/support/recorded.h"

// The weights and images from which Slim's numbers were recorded.
namespace tic {

// Number i of a named sequence, in [-1, 1).
class Golden {
 public:
  explicit Golden(const std::string& name) : key_(stable_hash(name)) {}

  double operator()(int64_t i) const {
    return (formulas::random_bits(key_, i) >> 40) * 0x1p-23 - 1;
  }

 private:
  uint64_t key_;
};

inline Tensor golden_variable(const std::string& name, const Shape& shape, double offset,
                              double scale) {
  Tensor tensor = Tensor::zeros(floats(shape));
  const Golden golden(name);
  for (int64_t i = 0; float& value : tensor.values<float>()) value = offset + scale * golden(i++);
  return tensor;
}

// From the table of a file in tests/fixtures/models or tests/fixtures/detection.
inline NamedTensors golden_weights(const Json& record) {
  NamedTensors weights;
  for (const Json& row : record["variables"]) {
    weights[row[0]] = golden_variable(row[0], row[1].get<Shape>(), row[5], row[6]);
  }
  return weights;
}

// The larger gap in the norm and in the probe's dot product, as a share of the norm.
inline double probed_error(const std::string& name, const auto& values, const Json& norm_and_dot,
                           double floor = 0) {
  const Golden probe("probe/" + name);
  double squares = 0;
  double dot = 0;
  for (int64_t i = 0; const double value : values) {
    squares += value * value;
    dot += value * probe(i++);
  }
  const double norm = norm_and_dot[0];
  const double dot_gap = std::abs(dot - norm_and_dot[1].get<double>());
  return std::max(std::abs(std::sqrt(squares) - norm), dot_gap) / (norm + floor);
}

// Noise at four scales, within (-2, 2).
inline Tensor golden_images(int64_t batch, int64_t side, int64_t channels) {
  Tensor images = Tensor::zeros(floats({batch, side, side, channels}));
  const Golden fine("image/1");
  const Golden small("image/4");
  const Golden large("image/32");
  const Golden whole("image/1024");
  for (int64_t i = 0; float& value : images.values<float>()) {
    const int64_t c = i % channels;
    const int64_t x = i / channels % side;
    const int64_t y = i / channels / side % side;
    const int64_t n = i / channels / side / side;
    const auto at = [&](int64_t s) { return ((n * 1024 + y / s) * 1024 + x / s) * 4 + c; };
    value = 0.5 * (fine(at(1)) + small(at(4)) + large(at(32)) + whole(at(1024)));
    ++i;
  }
  return images;
}

}  // namespace tic
