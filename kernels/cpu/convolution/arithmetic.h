#pragma once

namespace tic::kernels::cpu {

// How a dense convolution multiplies. Sums are always floats.
enum class Arithmetic {
  kFloats,
  kPairs,   // Our own products of bfloat16, with AVX-512's instruction.
  kOneDnn,  // oneDNN's products of bfloat16, with AMX where there is that.
};

// For images in bfloat16. It is kFloats if this processor has nothing faster.
Arithmetic fastest_arithmetic();

}  // namespace tic::kernels::cpu
