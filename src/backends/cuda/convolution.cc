#include "graph/ops/convolution.h"

#include "backends/cuda/families.h"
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

// A cuDNN plan for each slice of the batch, and their scratch memory. That holds the weights in
// cuDNN's order and in the images' element type, and then the workspace.
class SlicedConvolution {
 public:
  SlicedConvolution(Direction direction, const Sweep& sweep, const TensorType& y, Context& gpu)
      : packed_{y.dtype, {y.shape[3], sweep.rows.window * sweep.columns.window * sweep.channels}} {
    const int64_t examples = examples_per_slice(sweep, y.shape[3], gpu.max_convolved_values());
    const size_t x_bytes =
        sweep.rows.input * sweep.columns.input * sweep.channels * size_of(y.dtype);
    const size_t y_bytes = y.bytes() / sweep.batch;
    for (int64_t first = 0; first < sweep.batch; first += examples) {
      Sweep slice = sweep;
      slice.batch = std::min(examples, sweep.batch - first);
      slices_.push_back({gpu.plan({direction, slice, y.shape[3], gpu.precision_for(y.dtype)}),
                         first * x_bytes, first * y_bytes});
    }
  }

  // For y, or the gradient of x.
  void compute_images(const Call& call, const std::byte* x, const std::byte* y) const {
    kernels::cuda::transpose(packed_.shape[1], packed_.shape[0], call.image(1),
                             call.scratch_like(packed_), call.stream);
    for (const Slice& slice : slices_) run(slice, call, x, y);
  }

  // cuDNN has no plan from bfloat16 images to a float gradient, so the gradient is rounded to
  // bfloat16. Slices are added up in float, through the workspace, which is idle between them.
  void compute_weights(const Call& call, const std::byte* x, const std::byte* y) const {
    const ImageOut sum = call.result(0);
    ImageOut term = sum;
    term.data = workspace(call);
    for (const Slice& slice : slices_) {
      const bool is_first = &slice == &slices_.front();
      run(slice, call, x, y);
      kernels::cuda::transpose(packed_.shape[0], packed_.shape[1], call.scratch_like(packed_),
                               is_first ? sum : term, call.stream);
      if (!is_first) kernels::cuda::combine(packed_.elements(), {{sum, term}}, sum, call.stream);
    }
  }

  Kernel kernel(const Signature& types, Context& gpu, int launches_per_extra_slice,
                std::function<void(const Call&)> launch) const {
    Kernel kernel = with_second_stage(kernel_of(types, gpu, std::move(launch)), packed_.bytes());
    kernel.library = "cuDNN";
    kernel.launches += launches_per_extra_slice * (std::ssize(slices_) - 1);
    size_t workspace_bytes = slices_.size() > 1 ? floats(packed_.shape).bytes() : 0;
    for (const Slice& slice : slices_) {
      workspace_bytes = std::max(workspace_bytes, slice.plan->workspace_bytes());
      kernel.engines.push_back(slice.plan);
    }
    kernel.scratch_bytes += kWorkspaceAlignment + workspace_bytes;
    return kernel;
  }

 private:
  static constexpr size_t kWorkspaceAlignment = 256;  // As cudaMalloc gives.

  struct Slice {
    std::shared_ptr<ConvolutionPlan> plan;
    size_t x_offset;  // In bytes.
    size_t y_offset;
  };

  std::byte* workspace(const Call& call) const {
    std::byte* end_of_weights = call.io.scratch + packed_.bytes();
    return end_of_weights + -reinterpret_cast<uintptr_t>(end_of_weights) % kWorkspaceAlignment;
  }

  void run(const Slice& slice, const Call& call, const std::byte* x, const std::byte* y) const {
    slice.plan->run({.x = x + slice.x_offset,
                     .weights = call.io.scratch,
                     .y = y + slice.y_offset,
                     .workspace = workspace(call)});
  }

  std::vector<Slice> slices_;
  TensorType packed_;
};

Kernel conv(const Conv& op, const Signature& types, Context& gpu) {
  const SlicedConvolution sliced(Direction::kForward, op.window.sweep(types.in[0].shape),
                                 types.out[0], gpu);
  return sliced.kernel(types, gpu, /*launches_per_extra_slice=*/1, [=](const Call& call) {
    sliced.compute_images(call, call.io.inputs[0], call.io.outputs[0]);
  });
}

Kernel conv_input_grad(const ConvInputGrad& op, const Signature& types, Context& gpu) {
  const SlicedConvolution sliced(Direction::kInputGrad, op.window.sweep(op.input_shape),
                                 types.in[0], gpu);
  return sliced.kernel(types, gpu, /*launches_per_extra_slice=*/1, [=](const Call& call) {
    sliced.compute_images(call, call.io.outputs[0], call.io.inputs[0]);
  });
}

Kernel conv_weight_grad(const ConvWeightGrad& op, const Signature& types, Context& gpu) {
  const SlicedConvolution sliced(Direction::kWeightGrad, op.window.sweep(types.in[1].shape),
                                 types.in[0], gpu);
  return sliced.kernel(types, gpu, /*launches_per_extra_slice=*/3, [=](const Call& call) {
    sliced.compute_weights(call, call.io.inputs[1], call.io.inputs[0]);
  });
}

}  // namespace

void add_convolution(KernelTable& table, Context& gpu) {
  table.add_with(gpu, conv, conv_input_grad, conv_weight_grad);
}

}  // namespace tic::cuda
