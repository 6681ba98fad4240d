#include "ops/convolution.h"

#include "backends/cuda/families.h"
#include "kernels/cuda/basic.h"

namespace tic::cuda {
namespace {

using formulas::Sweep;

// A cuDNN plan with its scratch memory: the weights in cuDNN's order and in the images' element
// type, and then its workspace.
class Planned {
 public:
  Planned(Direction direction, const Sweep& sweep, const TensorType& y, Context& gpu)
      : plan_(gpu.plan({direction, sweep, y.shape[3], gpu.precision_for(y.dtype)})),
        packed_{y.dtype, {y.shape[3], sweep.rows.window * sweep.columns.window * sweep.channels}} {}

  void pack_weights(const Call& call) const {
    kernels::cuda::transpose(packed_.shape[1], packed_.shape[0], call.image(1),
                             call.scratch_like(packed_), call.stream);
  }

  void unpack_weights(const Call& call) const {
    kernels::cuda::transpose(packed_.shape[0], packed_.shape[1], call.scratch_like(packed_),
                             call.result(0), call.stream);
  }

  void run(const Call& call, const void* x, const void* y) const {
    std::byte* end_of_weights = call.io.scratch + packed_.bytes();
    const size_t gap = -reinterpret_cast<uintptr_t>(end_of_weights) % kWorkspaceAlignment;
    plan_->run({.x = x, .weights = call.io.scratch, .y = y, .workspace = end_of_weights + gap});
  }

  Kernel kernel(const Signature& types, Context& gpu,
                std::function<void(const Call&)> launch) const {
    Kernel kernel = with_second_stage(kernel_of(types, gpu, std::move(launch)), packed_.bytes());
    kernel.scratch_bytes += kWorkspaceAlignment + plan_->workspace_bytes();
    kernel.library = "cuDNN";
    return kernel;
  }

 private:
  static constexpr size_t kWorkspaceAlignment = 256;  // As cudaMalloc gives.

  std::shared_ptr<ConvolutionPlan> plan_;
  TensorType packed_;
};

Kernel conv(const Conv& op, const Signature& types, Context& gpu) {
  const Planned planned(Direction::kForward, op.window.sweep(types.in[0].shape), types.out[0], gpu);
  return planned.kernel(types, gpu, [planned](const Call& call) {
    planned.pack_weights(call);
    planned.run(call, call.io.in(0), call.io.out(0));
  });
}

Kernel conv_input_grad(const ConvInputGrad& op, const Signature& types, Context& gpu) {
  const Planned planned(Direction::kInputGrad, op.window.sweep(op.input_shape), types.in[0], gpu);
  return planned.kernel(types, gpu, [planned](const Call& call) {
    planned.pack_weights(call);
    planned.run(call, call.io.out(0), call.io.in(0));
  });
}

// cuDNN has no plan from bfloat16 images to a float gradient, so that is rounded on the way.
Kernel conv_weight_grad(const ConvWeightGrad& op, const Signature& types, Context& gpu) {
  const Planned planned(Direction::kWeightGrad, op.window.sweep(types.in[1].shape), types.in[0],
                        gpu);
  return planned.kernel(types, gpu, [planned](const Call& call) {
    planned.run(call, call.io.in(1), call.io.in(0));
    planned.unpack_weights(call);
  });
}

}  // namespace

void add_convolution(KernelTable& table, Context& gpu) {
  table.add_with(gpu, conv, conv_input_grad, conv_weight_grad);
}

}  // namespace tic::cuda
