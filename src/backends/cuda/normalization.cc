#include "kernels/cuda/normalization.h"

#include "backends/cuda/families.h"
#include "backends/cuda/first_stage.h"
#include "kernels/cuda/layer_norm.h"
#include "kernels/cuda/response_norm.h"

namespace tic::cuda {
namespace {

// For a kernel that reads only as much of its first input as its second has.
size_t bytes_with_slice(const Signature& types) {
  return types.bytes() - types.in[0].bytes() + types.in[1].bytes();
}

FirstStage with_partial_sums(FirstStage stage, const TensorType& z) {
  stage.scratch_bytes = kernels::cuda::pair_sums_scratch_bytes(pixels_of(z));
  stage.bytes_moved += 2 * stage.scratch_bytes;
  return stage;
}

Kernel affine(const Affine& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::affine(pixels_of(call.types.in[0]), call.applied(0, op.activation), {},
                          call.result(0), call.stream);
  });
}

Kernel affine_add(const AffineAdd& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::affine(pixels_of(call.types.in[0]), call.applied(0, op.activation),
                          {call.image(3), op.sum_activation}, call.result(0), call.stream);
  });
}

Kernel affine_input_grad(const AffineInputGrad& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::affine_input_grad(pixels_of(call.types.out[0]),
                                     {call.image(0), call.applied(1, op.activation)},
                                     call.result(0), call.stream);
  });
}

Kernel slice_batch_norm_grad(const SliceBatchNormGrad& op, const Signature& types, Context& gpu) {
  const auto launch = [op](const Call& call) {
    kernels::cuda::affine_input_grad(
        pixels_of(call.types.out[0]),
        {call.image(0, op.first), call.applied(1, op.activation), call.affine(4)}, call.result(0),
        call.stream);
  };
  Kernel kernel = kernel_of(types, gpu, launch);
  kernel.bytes_moved = bytes_with_slice(types);
  return kernel;
}

Kernel batch_norm_grad(const BatchNormGrad& op, const Signature& types, Context& gpu) {
  return slice_batch_norm_grad({0, op.activation}, types, gpu);
}

Kernel layer_norm(const LayerNorm& /*op*/, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [](const Call& call) {
    kernels::cuda::layer_norm(pixels_of(call.types.in[0]), call.image(0), call.io.in(1),
                              call.result(0), call.io.out(1), call.stream);
  });
}

Kernel layer_norm_grad(const LayerNormGrad& /*op*/, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [](const Call& call) {
    kernels::cuda::layer_norm_grad(pixels_of(call.types.in[0]), call.image(0), call.image(1),
                                   call.io.in(2), call.result(0), call.stream);
  });
}

Kernel response_norm(const LocalResponseNorm& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::response_norm(op.norm, pixels_of(call.types.in[0]), call.image(0),
                                 call.result(0), call.stream);
  });
}

Kernel response_norm_grad(const LocalResponseNormGrad& op, const Signature& types, Context& gpu) {
  Kernel kernel = kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::response_norm_grad(op.norm, pixels_of(call.types.in[0]), call.image(0),
                                      call.image(1), call.result(0), call.io.scratch, call.stream);
  });
  *kernel.bytes_moved += 2 * types.in[0].bytes();  // Both launches read both inputs.
  return with_second_stage(kernel, floats(types.in[0].shape).bytes());
}

}  // namespace

FirstStage first_stage(const Moments& /*op*/, const Signature& types) {
  const auto launch = [](const Call& call) {
    return kernels::cuda::sum_moments(pixels_of(call.types.in[0]), call.image(0), call.io.scratch,
                                      call.stream);
  };
  return with_partial_sums({launch, types.bytes()}, types.in[0]);
}

FirstStage first_stage(const AffineCoefficientsGrad& op, const Signature& types) {
  return first_stage(SliceCoefficientsGrad{0, op.activation}, types);
}

FirstStage first_stage(const SliceCoefficientsGrad& op, const Signature& types) {
  const auto launch = [op](const Call& call) {
    return kernels::cuda::sum_coefficients_grad(
        pixels_of(call.types.in[1]), {call.image(0, op.first)}, call.applied(1, op.activation),
        call.io.scratch, call.stream);
  };
  return with_partial_sums({launch, bytes_with_slice(types)}, types.in[1]);
}

FirstStage first_stage(const AffineAddGrad& op, const Signature& types) {
  const auto launch = [op](const Call& call) {
    int index = 0;
    kernels::cuda::SumGradient gradient{.dy = call.image(index++), .dsum = call.result(0)};
    if (op.adds) gradient.addend = call.image(index++);
    if (op.sum_activation) gradient.y = {call.image(index++), *op.sum_activation};
    return kernels::cuda::sum_coefficients_grad(pixels_of(call.types.in[0]), gradient,
                                                call.applied(index, op.activation), call.io.scratch,
                                                call.stream);
  };
  return with_partial_sums({launch, types.bytes()}, types.in[0]);
}

void add_normalization(KernelTable& table, Context& gpu) {
  table.add_with(gpu, affine, affine_add, affine_input_grad, batch_norm_grad,
                 slice_batch_norm_grad);
  table.add_with(gpu, layer_norm, layer_norm_grad, response_norm, response_norm_grad);
}

}  // namespace tic::cuda
