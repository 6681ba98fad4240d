// Dense and depthwise convolutions. A plain op is a fused one with no options.

#include "graph/ops/convolution.h"

#include "backends/cpu/families.h"
#include "backends/cpu/widening.h"
#include "graph/ops/fused.h"
#include "kernels/cpu/convolution/dense.h"
#include "kernels/cpu/convolution/depthwise.h"

namespace tic::cpu {
namespace {

using kernels::cpu::AppliedAffine;
using kernels::cpu::Backward;
using kernels::cpu::ChannelAffine;
using kernels::cpu::ChannelPair;
using kernels::cpu::DenseConvolution;
using kernels::cpu::Forward;
using kernels::cpu::Source;

// Takes operands in the order that ops/fused.h gives.
class OperandReader {
 public:
  explicit OperandReader(const Operands& io) : io_(io) {}

  const float* input() { return io_.in(inputs_++); }
  float* output() { return io_.out(outputs_++); }
  ChannelPair sums() { return {output(), output()}; }
  ChannelAffine affine(Activation activation) { return {input(), input(), activation}; }
  AppliedAffine applied(Activation activation) { return {input(), affine(activation)}; }

  Source image(int64_t depth, Element element, std::optional<Activation> through) {
    Source source{input(), depth, element};
    if (through) source.affine = affine(*through);
    return source;
  }

 private:
  const Operands& io_;
  int inputs_ = 0;
  int outputs_ = 0;
};

struct Layout {
  int64_t x_depth;
  int64_t y_depth;
  Element element;
};

Forward operands_of(const FusedConv& op, Layout layout, OperandReader next) {
  Forward io{.x = next.image(layout.x_depth, layout.element, op.affine),
             .weights = next.input(),
             .y = {next.output(), layout.y_depth, layout.element}};
  if (op.moments) io.y.sums = next.sums();
  return io;
}

Backward operands_of(const FusedConvGrad& op, Layout layout, OperandReader next) {
  Backward io{.dy = {next.input(), layout.y_depth, layout.element}};
  if (op.affine_grad) io.dy.gradient = {.through = next.applied(*op.affine_grad)};
  if (op.through_moments) io.dy.gradient->moments_term = next.affine(kLinear);
  if (op.dweights) io.x = next.image(layout.x_depth, layout.element, op.affine);
  if (op.dx) {
    io.weights = next.input();
    io.dx = {next.output(), layout.x_depth, layout.element};
  }
  if (op.dweights) io.dweights = next.output();
  if (op.adds) io.dx.addend = next.input();
  if (op.clamp_grad) io.dx.clamped = {io.x.values, *op.clamp_grad};
  if (op.coefficients_grad) {
    io.dx.gradient_of = next.applied(*op.coefficients_grad);
    io.dx.sums = next.sums();
  }
  return io;
}

template <typename FusedOp>
Kernel depthwise_kernel(const FusedOp& op, const formulas::Sweep& sweep, Element element) {
  const auto run = [op, sweep, element](const Operands& io) {
    const Layout layout{sweep.channels, sweep.channels, element};
    kernels::cpu::depthwise(sweep, operands_of(op, layout, OperandReader(io)), io.scratch);
  };
  return {run, kernels::cpu::depthwise_scratch_bytes(sweep)};
}

template <typename FusedOp>
Kernel dense_kernel(const FusedOp& op, Layout layout, const DenseConvolution& convolution) {
  const auto run = [op, layout, convolution](const Operands& io) {
    convolution.run(operands_of(op, layout, OperandReader(io)), io.scratch);
  };
  Kernel kernel{run, convolution.scratch_bytes()};
  if (convolution.uses(Arithmetic::kOneDnn)) {
    kernel.library = "oneDNN";
  } else if (convolution.uses(Arithmetic::kPairs)) {
    kernel.library = convolution.uses_winograd() ? "own bf16 Winograd kernel" : "own bf16 products";
  } else if (convolution.uses_winograd()) {
    kernel.library = "own Winograd kernel";
  }
  return kernel;
}

Kernel fused_conv(const FusedConv& op, const Signature& types, Arithmetic in_bfloat16) {
  const formulas::Sweep sweep = op.window.sweep(types.in[0].shape);
  const Element element = element_of(types.in[0]);
  if (op.is_depthwise) return depthwise_kernel(op, sweep, element);
  const Arithmetic allowed = element == Element::kBfloat16 ? in_bfloat16 : Arithmetic::kFloats;
  const int64_t depth = types.out[0].shape.back();
  return dense_kernel(op, {sweep.channels, depth, element},
                      DenseConvolution::forward(sweep, depth, allowed));
}

Kernel fused_conv_grad(const FusedConvGrad& op, const Signature& types, Arithmetic in_bfloat16) {
  const int x = 1 + (op.affine_grad ? 3 : 0) + (op.through_moments ? 2 : 0);
  const formulas::Sweep sweep = op.window.sweep(op.dx ? *op.dx : types.in[x].shape);
  const Element element = element_of(types.in[0]);
  if (op.is_depthwise) return depthwise_kernel(op, sweep, element);
  const Arithmetic allowed = element == Element::kBfloat16 ? in_bfloat16 : Arithmetic::kFloats;
  const int64_t depth = types.in[0].shape.back();
  const kernels::cpu::Products wanted{op.dx.has_value(), op.dweights.has_value()};
  return dense_kernel(op, {sweep.channels, depth, element},
                      DenseConvolution::backward(sweep, depth, allowed, wanted));
}

// A kernel that covers its input makes a matrix product, whose weights need no packing. Packing
// would take longer than the arithmetic, as each weight is used only once for each image.
bool is_fully_connected(const Window& window, const Shape& x) {
  const auto covers = [](const formulas::Axis& axis) {
    return axis.window == axis.input && axis.output == 1 && axis.padding == 0;
  };
  const formulas::Sweep sweep = window.sweep(x);
  return covers(sweep.rows) && covers(sweep.columns);
}

Kernel conv(const Conv& op, const Signature& types, Arithmetic in_bfloat16) {
  if (is_fully_connected(op.window, types.in[0].shape)) {
    return in_floats(types, std::bind_front(dense, Dense{}));
  }
  return fused_conv({op.window}, types, in_bfloat16);
}

Kernel conv_input_grad(const ConvInputGrad& op, const Signature& types, Arithmetic in_bfloat16) {
  if (is_fully_connected(op.window, op.input_shape)) {
    return in_floats(types, std::bind_front(dense_input_grad, DenseInputGrad{op.input_shape}));
  }
  return fused_conv_grad({.window = op.window, .dx = op.input_shape}, types, in_bfloat16);
}

Kernel conv_weight_grad(const ConvWeightGrad& op, const Signature& types, Arithmetic in_bfloat16) {
  if (is_fully_connected(op.window, types.in[1].shape)) {
    return in_floats(types, std::bind_front(dense_weight_grad, DenseWeightGrad{}));
  }
  return fused_conv_grad({.window = op.window, .dweights = types.out[0].shape}, types, in_bfloat16);
}

Kernel depthwise(const Depthwise& op, const Signature& types) {
  return fused_conv({.window = op.window, .is_depthwise = true}, types, Arithmetic::kFloats);
}

Kernel depthwise_grad(const DepthwiseGrad& op, const Signature& types) {
  const FusedConvGrad both{.window = op.window,
                           .is_depthwise = true,
                           .dweights = types.out[1].shape,
                           .dx = types.out[0].shape};
  return fused_conv_grad(both, types, Arithmetic::kFloats);
}

}  // namespace

void add_convolution(Kernels& kernels, Arithmetic in_bfloat16) {
  kernels.any_element.add_given(in_bfloat16, fused_conv, fused_conv_grad, conv, conv_input_grad,
                                conv_weight_grad);
  kernels.any_element.add(depthwise, depthwise_grad);
}

}  // namespace tic::cpu
