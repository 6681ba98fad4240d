#pragma once

#include <functional>

#include "backends/cuda/context.h"
#include "backends/cuda/storage.h"
#include "kernels/cuda/channels.h"
#include "runtime/kernel.h"

namespace tic::cuda {

using kernels::cuda::ImageIn;
using kernels::cuda::ImageOut;
using kernels::cuda::Pixels;

Pixels pixels_of(const TensorType& type);

// A kernel's operands, by index, in the forms that the launchers take.
struct Call {
  const Signature& types;
  const Operands& io;
  cudaStream_t stream;

  // With the channels from `first` on.
  ImageIn image(int input, int64_t first = 0) const;
  ImageOut result(int output, int64_t first = 0) const;
  ImageOut scratch_like(const TensorType& type) const;

  // From the first input to the first output.
  void copy_unless_in_place() const;

  // These take two or three operands, from this index on.
  kernels::cuda::PairIn pair(int input) const { return {io.in(input), io.in(input + 1)}; }
  kernels::cuda::PairOut result_pair(int output) const {
    return {io.out(output), io.out(output + 1)};
  }
  kernels::cuda::ChannelAffine affine(int input,
                                      formulas::Activation activation = formulas::kLinear) const;
  // Only the image, if there is no activation.
  kernels::cuda::AppliedAffine applied(int input,
                                       std::optional<formulas::Activation> activation) const;
};

// A kernel of one launch, which reads or writes each operand once.
Kernel kernel_of(const Signature& types, Context& gpu, std::function<void(const Call&)> launch);

// Adds scratch memory that one launch writes, and a further one reads.
Kernel with_second_stage(Kernel kernel, size_t scratch_bytes);

}  // namespace tic::cuda
