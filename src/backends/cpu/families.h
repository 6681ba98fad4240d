#pragma once

#include "kernels/cpu/channels.h"
#include "runtime/kernel.h"

namespace tic::cpu {

using kernels::cpu::Pixels;

inline Pixels pixels_of(const TensorType& type) {
  return {type.elements() / type.shape.back(), type.shape.back()};
}

void add_basic(KernelTable& table);
void add_convolution(KernelTable& table);
void add_dense(KernelTable& table);
void add_normalization(KernelTable& table);
void add_pooling(KernelTable& table);
void add_update(KernelTable& table);

}  // namespace tic::cpu
