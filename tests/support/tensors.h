#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/tensor.h"

namespace tic {

Tensor random_floats(const Shape& shape, uint64_t key, float low = -1, float high = 1);

// Evenly spaced in (-1, 1), none zero, in random order: a tie has no single gradient.
Tensor distinct_floats(const Shape& shape, uint64_t key);

Tensor copy_of(const Tensor& tensor);
std::vector<float> floats_of(const Tensor& tensor);

// Allows absolute + relative * |expected|. NaN is never close.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// Reports the first value that is too far off.
void expect_close(std::span<const float> actual, std::span<const float> expected,
                  Tolerance tolerance);

// To within `share` of each expected tensor's largest value, as rounding in a sum is.
void expect_close(const NamedTensors& actual, const NamedTensors& expected, double share);

}  // namespace tic
