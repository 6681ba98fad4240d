#pragma once

#include "backends/cuda/call.h"

namespace tic::cuda {

// The context must outlive the table.
KernelTable gpu_kernels(Context& gpu);
bool has_kernel(const KernelTable& table, const Op& op, const Types& inputs, const Context& gpu);

void add_attention(KernelTable& table, Context& gpu);
void add_basic(KernelTable& table, Context& gpu);
void add_convolution(KernelTable& table, Context& gpu);
void add_dense(KernelTable& table, Context& gpu);
void add_detection(KernelTable& table, Context& gpu);
void add_fused_convolution(KernelTable& table, Context& gpu);
void add_image(KernelTable& table, Context& gpu);
void add_loss(KernelTable& table, Context& gpu);
void add_normalization(KernelTable& table, Context& gpu);
void add_packing(KernelTable& table, Context& gpu);
void add_pooling(KernelTable& table, Context& gpu);
void add_quantization(KernelTable& table, Context& gpu);
void add_statistics(KernelTable& table, Context& gpu);
void add_update(KernelTable& table, Context& gpu);

}  // namespace tic::cuda
