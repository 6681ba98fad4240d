#pragma once

#include <cstdint>

#include "kernels/cpu/scratch.h"

// The operands of products in bfloat16. One instruction multiplies two neighbours along the inner
// dimension and adds both, so each such pair takes the place of one float. Both functions take
// `count` rows of `width` floats, work in whole vectors, and may write over their input.
namespace tic::kernels::cpu {

// Makes half as many columns. The last of an odd number is paired with zero.
void pair_columns(int64_t count, int64_t width, ConstRows from, Rows to);

// Makes half as many rows, likewise.
void pair_rows(int64_t count, int64_t width, ConstRows from, Rows to);

}  // namespace tic::kernels::cpu
