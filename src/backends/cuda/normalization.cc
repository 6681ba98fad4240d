#include "kernels/cuda/normalization.h"

#include "backends/cuda/families.h"
#include "graph/ops/fused.h"
#include "kernels/cuda/response_norm.h"

namespace tic::cuda {
namespace {

Kernel with_pair_sums(Kernel kernel, const TensorType& z) {
  return with_second_stage(std::move(kernel), kernels::cuda::pair_sums_scratch_bytes(pixels_of(z)));
}

// For a kernel that reads only as much of its first input as its second has.
Kernel of_slice(Kernel kernel, const Signature& types) {
  *kernel.bytes_moved -= types.in[0].bytes() - types.in[1].bytes();
  return kernel;
}

Kernel moments(const Moments& /*op*/, const Signature& types, Context& gpu) {
  const auto launch = [](const Call& call) {
    kernels::cuda::moments(pixels_of(call.types.in[0]), call.image(0), call.result_pair(0),
                           call.io.scratch, call.stream);
  };
  return with_pair_sums(kernel_of(types, gpu, launch), types.in[0]);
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
  return of_slice(kernel_of(types, gpu, launch), types);
}

Kernel batch_norm_grad(const BatchNormGrad& op, const Signature& types, Context& gpu) {
  return slice_batch_norm_grad({0, op.activation}, types, gpu);
}

Kernel slice_coefficients_grad(const SliceCoefficientsGrad& op, const Signature& types,
                               Context& gpu) {
  const auto launch = [op](const Call& call) {
    kernels::cuda::affine_coefficients_grad(pixels_of(call.types.in[1]), {call.image(0, op.first)},
                                            call.applied(1, op.activation), call.result_pair(0),
                                            call.io.scratch, call.stream);
  };
  return with_pair_sums(of_slice(kernel_of(types, gpu, launch), types), types.in[1]);
}

Kernel affine_coefficients_grad(const AffineCoefficientsGrad& op, const Signature& types,
                                Context& gpu) {
  return slice_coefficients_grad({0, op.activation}, types, gpu);
}

Kernel affine_add_grad(const AffineAddGrad& op, const Signature& types, Context& gpu) {
  const auto launch = [op](const Call& call) {
    int index = 0;
    kernels::cuda::SumGradient gradient{.dy = call.image(index++), .dsum = call.result(0)};
    if (op.adds) gradient.addend = call.image(index++);
    if (op.sum_activation) gradient.y = {call.image(index++), *op.sum_activation};
    kernels::cuda::affine_coefficients_grad(pixels_of(call.types.in[0]), gradient,
                                            call.applied(index, op.activation), call.result_pair(1),
                                            call.io.scratch, call.stream);
  };
  return with_pair_sums(kernel_of(types, gpu, launch), types.in[0]);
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

void add_normalization(KernelTable& table, Context& gpu) {
  table.add_with(gpu, moments, affine, affine_add, affine_add_grad);
  table.add_with(gpu, affine_input_grad, batch_norm_grad, slice_batch_norm_grad);
  table.add_with(gpu, affine_coefficients_grad, slice_coefficients_grad);
  table.add_with(gpu, response_norm, response_norm_grad);
}

}  // namespace tic::cuda
