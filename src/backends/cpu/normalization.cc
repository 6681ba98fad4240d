#include "kernels/cpu/normalization.h"

#include "backends/cpu/families.h"
#include "graph/ops/fused.h"
#include "kernels/cpu/layer_norm.h"
#include "kernels/cpu/response_norm.h"

namespace tic::cpu {
namespace {

using kernels::cpu::Sink;
using kernels::cpu::Source;

// Writes the first input to the output, through what `describe` sets.
template <typename Describe>
Kernel load_all(const Signature& types, const Describe& describe) {
  return {[describe, pixels = pixels_of(types.in[0]),
           element = element_of(types.in[0])](const Operands& io) {
    Source source{io.in(0), pixels.channels, element};
    describe(io, source);
    kernels::cpu::transfer(pixels, source, {io.out(0), pixels.channels, element});
  }};
}

// Sums over the first input, which is an image, or with an activation the gradient at an Affine.
Kernel sum_all(const Signature& types, std::optional<Activation> activation) {
  const Pixels pixels = pixels_of(types.in[0]);
  const auto run = [pixels, activation, element = element_of(types.in[0])](const Operands& io) {
    Sink sink{.depth = pixels.channels, .element = element, .sums = {{io.out(0), io.out(1)}}};
    if (activation) sink.gradient_of = {io.in(1), {io.in(2), io.in(3), *activation}};
    kernels::cpu::transfer(pixels, {io.in(0), pixels.channels, element}, sink, io.scratch);
  };
  return {run, kernels::cpu::transfer_scratch_bytes(pixels.channels)};
}

Kernel moments(const Moments& /*op*/, const Signature& types) {
  return sum_all(types, std::nullopt);
}

Kernel affine_coefficients_grad(const AffineCoefficientsGrad& op, const Signature& types) {
  return sum_all(types, op.activation);
}

Kernel affine(const Affine& op, const Signature& types) {
  return load_all(types, [op](const Operands& io, Source& z) {
    z.affine = {io.in(1), io.in(2), op.activation};
  });
}

Kernel affine_input_grad(const AffineInputGrad& op, const Signature& types) {
  return load_all(types, [op](const Operands& io, Source& dy) {
    dy.gradient = {.through = {io.in(1), {io.in(2), io.in(3), op.activation}}};
  });
}

Kernel batch_norm_grad(const BatchNormGrad& op, const Signature& types) {
  return load_all(types, [op](const Operands& io, Source& dy) {
    dy.gradient = {.through = {io.in(1), {io.in(2), io.in(3), op.activation}},
                   .moments_term = {io.in(4), io.in(5)}};
  });
}

Kernel affine_add(const AffineAdd& op, const Signature& types) {
  return {
      [op, pixels = pixels_of(types.in[0]), element = element_of(types.in[0])](const Operands& io) {
        kernels::cpu::affine_add(pixels, element, {io.in(0), {io.in(1), io.in(2), op.activation}},
                                 io.in(3), op.sum_activation, io.out(0));
      }};
}

Kernel layer_norm(const LayerNorm& /*op*/, const Signature& types) {
  return {[pixels = pixels_of(types.in[0]), element = element_of(types.in[0])](const Operands& io) {
    kernels::cpu::layer_norm(pixels, element, io.in(0), *io.in(1), io.out(0), io.out(1));
  }};
}

Kernel layer_norm_grad(const LayerNormGrad& /*op*/, const Signature& types) {
  return {[pixels = pixels_of(types.in[0]), element = element_of(types.in[0])](const Operands& io) {
    kernels::cpu::layer_norm_grad(pixels, element, io.in(0), io.in(1), io.in(2), io.out(0));
  }};
}

Kernel local_response_norm(const LocalResponseNorm& op, const Signature& types) {
  const Pixels pixels = pixels_of(types.in[0]);
  const auto run = [op, pixels](const Operands& io) {
    kernels::cpu::response_norm(op.norm, pixels, io.in(0), io.out(0), io.scratch);
  };
  return {run, kernels::cpu::response_norm_scratch_bytes(op.norm, pixels.channels)};
}

Kernel local_response_norm_grad(const LocalResponseNormGrad& op, const Signature& types) {
  const Pixels pixels = pixels_of(types.in[0]);
  const auto run = [op, pixels](const Operands& io) {
    kernels::cpu::response_norm_grad(op.norm, pixels, io.in(0), io.in(1), io.out(0), io.scratch);
  };
  return {run, kernels::cpu::response_norm_scratch_bytes(op.norm, pixels.channels)};
}

}  // namespace

void add_normalization(Kernels& kernels) {
  kernels.any_element.add(moments, affine, affine_add, affine_input_grad, affine_coefficients_grad,
                          batch_norm_grad, layer_norm, layer_norm_grad);
  kernels.floats_only.add(local_response_norm, local_response_norm_grad);
}

}  // namespace tic::cpu
