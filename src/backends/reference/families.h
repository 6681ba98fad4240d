#pragma once

#include "runtime/kernel.h"

namespace tic::reference {

void add_attention(KernelTable& table);
void add_basic(KernelTable& table);
void add_convolution(KernelTable& table);
void add_detection(KernelTable& table);
void add_image(KernelTable& table);
void add_loss(KernelTable& table);
void add_normalization(KernelTable& table);
void add_pooling(KernelTable& table);
void add_quantization(KernelTable& table);
void add_update(KernelTable& table);

}  // namespace tic::reference
