#include "backends/cuda/families.h"
#include "graph/ops/lowered.h"
#include "kernels/cuda/basic.h"

namespace tic::cuda {
namespace {

using formulas::Sweep;

int64_t round_up(int64_t count, int64_t unit) { return (count + unit - 1) / unit * unit; }

// cuDNN's fast engines have 32-bit offsets, so a batch with more values goes to it in slices.
int64_t examples_per_slice(const Sweep& sweep, int64_t depth, int64_t max_values) {
  // cuDNN pads channels to a multiple of this, and so many examples keep a slice aligned.
  constexpr int64_t kPack = 8;
  const int64_t values_per_example =
      std::max(sweep.rows.input * sweep.columns.input * round_up(sweep.channels, kPack),
               sweep.rows.output * sweep.columns.output * round_up(depth, kPack));
  const int64_t max_examples = max_values / values_per_example / kPack * kPack;
  if (max_examples == 0 || sweep.batch * values_per_example <= max_values) return sweep.batch;
  const int64_t slices = round_up(sweep.batch, max_examples) / max_examples;
  return round_up(sweep.batch, slices * kPack) / slices;
}

// A cuDNN plan for each slice of the batch. The scratch memory holds spare memory for the kernel's
// own use, and then the workspace.
class SlicedConvolution {
 public:
  SlicedConvolution(const Convolution& whole, Context& gpu) {
    const Sweep& sweep = whole.sweep;
    const int64_t examples = examples_per_slice(sweep, whole.depth, gpu.max_convolved_values());
    const size_t value_bytes = size_of(image_type_of(whole.precision));
    const size_t x_bytes = sweep.rows.input * sweep.columns.input * sweep.channels * value_bytes;
    const size_t y_bytes = sweep.rows.output * sweep.columns.output * whole.depth * value_bytes;
    for (int64_t first = 0; first < sweep.batch; first += examples) {
      Convolution slice = whole;
      slice.sweep.batch = std::min(examples, sweep.batch - first);
      slices_.push_back({gpu.plan(slice), first * x_bytes, first * y_bytes});
    }
    if (whole.accumulates) spare_bytes_ = examples * x_bytes;
    if (whole.direction == Direction::kWeightGrad && slices_.size() > 1) {
      const int64_t weights =
          whole.depth * sweep.rows.window * sweep.columns.window * sweep.channels;
      spare_bytes_ = 2 * align_up(floats({weights}).bytes());
    }
  }

  int slices() const { return static_cast<int>(slices_.size()); }

  void compute(const Call& call, const std::byte* x, const std::byte* weights,
               const std::byte* y) const {
    for (const Slice& slice : slices_) slice.plan->run(data_of(slice, call, x, weights, y));
  }

  // Plans are tried on the spare memory, since each try would add to the sum again.
  void add_to_x(const Call& call, const std::byte* x, const std::byte* weights,
                const std::byte* y) const {
    for (const Slice& slice : slices_) {
      const ConvolutionData data = data_of(slice, call, x, weights, y);
      slice.plan->run(data, {call.io.scratch, data.weights, data.y, data.workspace});
    }
  }

  // cuDNN has no plan from bfloat16 images to a float gradient, so the gradient is rounded to
  // bfloat16. Slices are added up in float, in the spare memory.
  void compute_weights(const Call& call, const std::byte* x, const std::byte* y) const {
    if (slices_.size() == 1) return compute(call, x, call.io.outputs[0], y);
    const int64_t count = call.types.out[0].elements();
    const ImageOut sum{call.io.scratch};
    const ImageOut term{call.io.scratch + spare_bytes_ / 2};
    for (const Slice& slice : slices_) {
      const bool is_first = &slice == &slices_.front();
      slice.plan->run(data_of(slice, call, x, call.io.outputs[0], y));
      kernels::cuda::cast(count, call.result(0), is_first ? sum : term, call.stream);
      if (!is_first) kernels::cuda::combine(count, {{sum, term}}, sum, call.stream);
    }
    kernels::cuda::cast(count, sum, call.result(0), call.stream);
  }

  Kernel kernel(const Signature& types, Context& gpu,
                std::function<void(const Call&)> launch) const {
    Kernel kernel = kernel_of(types, gpu, std::move(launch));
    kernel.library = "cuDNN";
    kernel.launches = slices();
    size_t workspace_bytes = 0;
    for (const Slice& slice : slices_) {
      workspace_bytes = std::max(workspace_bytes, slice.plan->workspace_bytes());
      kernel.engines.push_back(slice.plan);
    }
    kernel.scratch_bytes = spare_bytes_ + kWorkspaceAlignment + workspace_bytes;
    return kernel;
  }

 private:
  static constexpr size_t kWorkspaceAlignment = 256;  // As cudaMalloc gives.

  struct Slice {
    std::shared_ptr<ConvolutionPlan> plan;
    size_t x_offset;  // In bytes.
    size_t y_offset;
  };

  ConvolutionData data_of(const Slice& slice, const Call& call, const std::byte* x,
                          const std::byte* weights, const std::byte* y) const {
    std::byte* end_of_spare = call.io.scratch + spare_bytes_;
    return {.x = x + slice.x_offset,
            .weights = weights,
            .y = y + slice.y_offset,
            .workspace =
                end_of_spare + -reinterpret_cast<uintptr_t>(end_of_spare) % kWorkspaceAlignment};
  }

  std::vector<Slice> slices_;
  size_t spare_bytes_ = 0;
};

Convolution convolution_of(Direction direction, const Window& window, const Shape& x,
                           const TensorType& y, const Context& gpu) {
  return {direction, window.sweep(x), y.shape[3], gpu.precision_for(y.dtype)};
}

Kernel conv(const PackedConv& op, const Signature& types, Context& gpu) {
  const SlicedConvolution sliced(
      convolution_of(Direction::kForward, op.window, types.in[0].shape, types.out[0], gpu), gpu);
  return sliced.kernel(types, gpu, [=](const Call& call) {
    sliced.compute(call, call.io.inputs[0], call.io.inputs[1], call.io.outputs[0]);
  });
}

Kernel conv_input_grad(const PackedConvInputGrad& op, const Signature& types, Context& gpu) {
  const SlicedConvolution sliced(
      convolution_of(Direction::kInputGrad, op.window, op.input_shape, types.in[0], gpu), gpu);
  return sliced.kernel(types, gpu, [=](const Call& call) {
    sliced.compute(call, call.io.outputs[0], call.io.inputs[1], call.io.inputs[0]);
  });
}

Kernel add_conv_input_grad(const AddConvInputGrad& op, const Signature& types, Context& gpu) {
  Convolution convolution =
      convolution_of(Direction::kInputGrad, op.window, types.in[0].shape, types.in[1], gpu);
  convolution.accumulates = true;
  const SlicedConvolution sliced(convolution, gpu);
  return sliced.kernel(types, gpu, [=](const Call& call) {
    call.copy_unless_in_place();
    sliced.add_to_x(call, call.io.outputs[0], call.io.inputs[2], call.io.inputs[1]);
  });
}

Kernel conv_weight_grad(const PackedConvWeightGrad& op, const Signature& types, Context& gpu) {
  const SlicedConvolution sliced(
      convolution_of(Direction::kWeightGrad, op.window, types.in[1].shape, types.in[0], gpu), gpu);
  Kernel kernel = sliced.kernel(types, gpu, [=](const Call& call) {
    sliced.compute_weights(call, call.io.inputs[1], call.io.inputs[0]);
  });
  if (sliced.slices() > 1) kernel.launches = 3 * sliced.slices();
  return kernel;
}

}  // namespace

void add_convolution(KernelTable& table, Context& gpu) {
  table.add_with(gpu, conv, conv_input_grad, add_conv_input_grad, conv_weight_grad);
}

}  // namespace tic::cuda
