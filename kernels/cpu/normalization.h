#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/pixel_io.h"

// Batch norm's passes over whole tensors, for where no convolution does them in passing. An output
// may be the same memory as the first input.
namespace tic::kernels::cpu {

// Reads the first channels of each pixel through the source, and hands them to the sink. Only a
// sink that sums needs scratch memory.
size_t transfer_scratch_bytes(int64_t depth);
void transfer(Pixels pixels, const Source& source, const Sink& sink, std::byte* scratch = nullptr);

// clamp(affine(z) + residual).
void affine_add(Pixels pixels, Element element, const AppliedAffine& branch, const void* residual,
                formulas::Activation clamp, void* y);

}  // namespace tic::kernels::cpu
