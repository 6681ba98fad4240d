#include "tests/support/tensors.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/random.h"

namespace tic {

Tensor random_floats(const Shape& shape, uint64_t key, float low, float high) {
  Tensor tensor = Tensor::zeros(floats(shape));
  Random random(key);
  for (float& value : tensor.values<float>()) value = random.uniform(low, high);
  return tensor;
}

Tensor distinct_floats(const Shape& shape, uint64_t key) {
  Tensor tensor = Tensor::zeros(floats(shape));
  const std::span<float> values = tensor.values<float>();
  const auto count = static_cast<int64_t>(values.size());
  Random random(key);
  for (int64_t i = 0; i < count; ++i) {
    values[i] = (2 * i + 0.5F) / count - 1;
    std::swap(values[i], values[random.below(i + 1)]);
  }
  return tensor;
}

Tensor copy_of(const Tensor& tensor) {
  Tensor copy = Tensor::zeros(tensor.type());
  std::memcpy(copy.data(), tensor.data(), tensor.type().bytes());
  return copy;
}

std::vector<float> floats_of(const Tensor& tensor) {
  return {tensor.values<float>().begin(), tensor.values<float>().end()};
}

void expect_close(std::span<const float> actual, std::span<const float> expected,
                  Tolerance tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(expected[i]);
    ASSERT_NEAR(actual[i], expected[i], allowed) << "at index " << i;
  }
}

void expect_close(const NamedTensors& actual, const NamedTensors& expected, double share) {
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [name, tensor] : expected) {
    SCOPED_TRACE(name);
    if (tensor.type().dtype == DType::kInt64) {  // A checkpoint's step.
      EXPECT_TRUE(std::ranges::equal(actual.at(name).values<int64_t>(), tensor.values<int64_t>()));
      continue;
    }
    float largest = 0;
    for (const float value : tensor.values<float>()) largest = std::max(largest, std::abs(value));
    expect_close(actual.at(name).values<float>(), tensor.values<float>(), {share * largest});
  }
}

}  // namespace tic
