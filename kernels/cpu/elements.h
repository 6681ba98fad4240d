#pragma once

#include <cstdint>

// How images and their gradients are stored. Kernels widen them to float as they load them.
namespace tic::kernels::cpu {

// The upper half of a float.
struct Bfloat16 {
  int16_t bits;
};

enum class Element { kFloat32, kBfloat16 };

// Calls work(a float or a Bfloat16), whose type is all that matters.
template <typename Work>
void with_element(Element element, const Work& work) {
  if (element == Element::kBfloat16) return work(Bfloat16{});
  work(float{});
}

}  // namespace tic::kernels::cpu
