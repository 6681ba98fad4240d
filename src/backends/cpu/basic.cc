#include "graph/ops/basic.h"

#include "backends/cpu/families.h"
#include "graph/ops/fused.h"
#include "graph/ops/image.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/gate.h"
#include "kernels/cpu/normalization.h"
#include "kernels/cpu/pixels.h"

namespace tic::cpu {
namespace {

Kernel add(const Add& op, const Signature& types) {
  return {[op, count = types.out[0].elements()](const Operands& io) {
    kernels::cpu::add(count, io.in(0), io.in(1), op.activation, io.out(0));
  }};
}

Pixels one_image(const Shape& images) { return {images[1] * images[2], images[3]}; }

Kernel gate(const Gate& /*op*/, const Signature& types) {
  return {[images = types.in[0].shape](const Operands& io) {
    kernels::cpu::gate(images[0], one_image(images), io.in(0), io.in(1), io.out(0));
  }};
}

Kernel gate_grad(const GateGrad& /*op*/, const Signature& types) {
  return {[images = types.in[0].shape](const Operands& io) {
    kernels::cpu::gate_grad(images[0], one_image(images), io.in(0), io.in(1), io.out(0));
  }};
}

Kernel fused_concat(const FusedConcat& op, const Signature& types) {
  return {[op, types, indices = op.part_inputs()](const Operands& io) {
    float* to = io.out(0);
    for (int k = 0; const int index : indices) {
      const Pixels part = pixels_of(types.in[index]);
      kernels::cpu::Source source{io.in(index), part.channels};
      if (const auto& activation = op.affines[k++]) {
        source.affine = {io.in(index + 1), io.in(index + 2), *activation};
      }
      kernels::cpu::load_all(part.count, {0, part.channels}, source,
                             {to, types.out[0].shape.back()});
      to += part.channels;
    }
  }};
}

Kernel concat(const Concat& /*op*/, const Signature& types) {
  return fused_concat({std::vector<std::optional<Activation>>(types.in.size())}, types);
}

Kernel slice_channels(const SliceChannels& op, const Signature& types) {
  return {[op, slice = pixels_of(types.out[0]),
           whole_depth = types.in[0].shape.back()](const Operands& io) {
    kernels::cpu::load_all(slice.count, {op.first, op.first + op.depth}, {io.in(0), whole_depth},
                           {io.out(0), op.depth});
  }};
}

Kernel repeat_channels(const RepeatChannels& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    kernels::cpu::repeat_each(count, io.in(0), op.times, io.out(0));
  }};
}

Kernel convert_pixels(const ConvertPixels& op, const Signature& types) {
  const Shape& shape = types.in[0].shape;
  const kernels::cpu::PixelConversion conversion{shape[0], shape[1] * shape[2], shape[3],
                                                 op.channels, op.scaling};
  return {[conversion, is_bytes = types.in[0].dtype == DType::kUint8](const Operands& io) {
    using kernels::cpu::Levels;
    const Levels levels = is_bytes ? Levels(io.in<uint8_t>(0)) : Levels(io.in(0));
    kernels::cpu::convert_pixels(conversion, levels, io.in<formulas::Jitter>(1), io.out(0));
  }};
}

}  // namespace

void add_basic(KernelTable& table) {
  table.add(add, gate, gate_grad, repeat_channels, convert_pixels);
  table.add(concat, fused_concat, slice_channels);
}

}  // namespace tic::cpu
