#pragma once

#include <cstddef>
#include <vector>

namespace cuda_double {

// A library's operand, which its loops see as floats.
struct Numbers {
  std::byte* data;
  size_t count;
  bool is_bfloat16;

  // It must lie in one live allocation of the current GPU.
  static Numbers on_device(const void* pointer, size_t count, bool is_bfloat16, size_t alignment);

  // As TF32, only the upper 19 bits of each count.
  std::vector<float> read(bool as_tf32 = false) const;
  void write(const std::vector<float>& values) const;
};

}  // namespace cuda_double
