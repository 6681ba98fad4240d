#include "tests/backends/cuda/double/numbers.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "tests/backends/cuda/double/memory.h"

namespace cuda_double {
namespace {

// To the nearest, and of two equally near to the even one.
uint16_t to_bfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

}  // namespace

Numbers Numbers::on_device(const void* pointer, size_t count, bool is_bfloat16, size_t alignment) {
  const size_t bytes = count * (is_bfloat16 ? sizeof(uint16_t) : sizeof(float));
  return {cuda_double::on_device(pointer, bytes, alignment), count, is_bfloat16};
}

std::vector<float> Numbers::read(bool as_tf32) const {
  std::vector<float> values(count);
  if (is_bfloat16) {
    const auto* halves = reinterpret_cast<const uint16_t*>(data);
    for (size_t i = 0; i < count; ++i) values[i] = std::bit_cast<float>(uint32_t{halves[i]} << 16);
    return values;
  }
  std::memcpy(values.data(), data, count * sizeof(float));
  for (size_t i = 0; as_tf32 && i < count; ++i) {
    values[i] = std::bit_cast<float>(std::bit_cast<uint32_t>(values[i]) & 0xFFFFE000);
  }
  return values;
}

void Numbers::write(const std::vector<float>& values) const {
  if (!is_bfloat16) {
    std::memcpy(data, values.data(), count * sizeof(float));
    return;
  }
  for (size_t i = 0; i < count; ++i) reinterpret_cast<uint16_t*>(data)[i] = to_bfloat16(values[i]);
}

}  // namespace cuda_double
