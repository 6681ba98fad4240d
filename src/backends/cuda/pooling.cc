#include "graph/ops/pooling.h"

#include "backends/cuda/families.h"
#include "graph/ops/argmax_pooling.h"
#include "kernels/cuda/basic.h"
#include "kernels/cuda/pooling.h"

namespace tic::cuda {
namespace {

Kernel max_pool(const MaxPool& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [sweep = op.window.sweep(types.in[0].shape)](const Call& call) {
    kernels::cuda::max_pool(sweep, call.image(0), call.result(0), {}, call.stream);
  });
}

void require_exact_argmax(const Window& window, const TensorType& images) {
  constexpr int64_t kWholeNumbersInBfloat16 = 256;
  if (images.dtype == DType::kBfloat16 && window.size.area() > kWholeNumbersInBfloat16) {
    throw LibraryError("in bf16 a max pool has at most 256 cells. Use --precision=tf32");
  }
}

Kernel max_pool_and_argmax(const MaxPoolAndArgmax& op, const Signature& types, Context& gpu) {
  require_exact_argmax(op.window, types.in[0]);
  return kernel_of(types, gpu, [sweep = op.window.sweep(types.in[0].shape)](const Call& call) {
    kernels::cuda::max_pool(sweep, call.image(0), call.result(0), call.result(1), call.stream);
  });
}

Kernel max_unpool(const MaxUnpool& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [sweep = op.window.sweep(op.input_shape)](const Call& call) {
    kernels::cuda::max_pool_grad(sweep, call.image(0), call.image(1), call.result(0), call.stream);
  });
}

// For a gradient whose pool is not in its graph.
Kernel max_pool_grad(const MaxPoolGrad& op, const Signature& types, Context& gpu) {
  require_exact_argmax(op.window, types.in[0]);
  const auto launch = [sweep = op.window.sweep(types.out[0].shape)](const Call& call) {
    const ImageOut argmax = call.scratch_like(call.types.in[0]);
    kernels::cuda::max_pool(sweep, call.image(1), {}, argmax, call.stream);
    kernels::cuda::max_pool_grad(sweep, call.image(0), argmax, call.result(0), call.stream);
  };
  return with_second_stage(kernel_of(types, gpu, launch), types.in[0].bytes());
}

Kernel avg_pool(const AvgPool& op, const Signature& types, Context& gpu) {
  const Shape& x = types.in[0].shape;
  // Global pooling has too few outputs for a thread each to fill the GPU.
  if (op.window.size == Size{x[1], x[2]} && op.window.padding == kValid) {
    return kernel_of(
        types, gpu, [batch = x[0], image = Pixels{x[1] * x[2], x[3]}](const Call& call) {
          kernels::cuda::sum_each_image(batch, image, call.image(0), {}, 1.0F / image.count,
                                        call.result(0), call.stream);
        });
  }
  return kernel_of(types, gpu, [sweep = op.window.sweep(x)](const Call& call) {
    kernels::cuda::avg_pool(sweep, call.image(0), call.result(0), call.stream);
  });
}

Kernel avg_pool_grad(const AvgPoolGrad& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [sweep = op.window.sweep(op.input_shape)](const Call& call) {
    kernels::cuda::avg_pool_grad(sweep, call.image(0), call.result(0), call.stream);
  });
}

}  // namespace

void add_pooling(KernelTable& table, Context& gpu) {
  table.add_with(gpu, max_pool, max_pool_and_argmax, max_unpool, max_pool_grad, avg_pool,
                 avg_pool_grad);
}

}  // namespace tic::cuda
