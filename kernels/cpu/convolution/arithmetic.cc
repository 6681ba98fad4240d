#include "kernels/cpu/convolution/arithmetic.h"

#include "kernels/cpu/convolution/onednn_products.h"
#include "kernels/cpu/convolution/product.h"

namespace tic::kernels::cpu {

Arithmetic fastest_arithmetic() {
  if (has_amx()) return Arithmetic::kOneDnn;
  return has_fast_pairs() ? Arithmetic::kPairs : Arithmetic::kFloats;
}

}  // namespace tic::kernels::cpu
