#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/elements.h"
#include "kernels/formulas/activation.h"

// An output may be the same memory as the first input.
namespace tic::kernels::cpu {

// The SIMD instructions that the kernels use on this machine, in Highway's words.
const char* simd_target();

void add(int64_t count, Element element, const void* a, const void* b, formulas::Activation clamp,
         void* sum);

void convert(int64_t count, Element old_element, const void* from, Element element, void* to);

void scale(int64_t count, const float* x, float factor, float* scaled);

// Writes each of `count` values `times` times in a row.
void repeat_each(int64_t count, const float* from, int64_t times, float* to);

// average + rate * (value * gain - average).
void move_average(int64_t count, const float* average, const float* value, float gain, float rate,
                  float* next);

size_t sum_of_squares_scratch_bytes();
float sum_of_squares(int64_t count, const float* x, std::byte* scratch);

}  // namespace tic::kernels::cpu
