#pragma once

#include "kernels/cpu/scratch.h"

// Each takes `count` rows of `width` values on one thread, in place. They work in whole vectors, so
// the rows must have the pitch that pitch_for gives.
namespace tic::kernels::cpu {

// softmax(scale * row), for a scale above zero.
void softmax_rows(int64_t count, int64_t width, float scale, Rows rows);

// From the gradient at its results to that at its rows.
void softmax_rows_grad(int64_t count, int64_t width, float scale, ConstRows results,
                       Rows gradients);

}  // namespace tic::kernels::cpu
