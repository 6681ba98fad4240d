#include "graph/ops/image.h"

#include "backends/cuda/families.h"
#include "kernels/cuda/image.h"

namespace tic::cuda {
namespace {

kernels::cuda::Images images_of(const Shape& shape, const Operands& io) {
  return {shape[0], {shape[1] * shape[2], shape[3]}, io.in<formulas::Jitter>(1)};
}

Kernel convert_pixels(const ConvertPixels& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op, type = types.in[0]](const Call& call) {
    const auto convert = [&](const auto* levels) {
      kernels::cuda::convert_pixels(images_of(type.shape, call.io), levels, op.scaling,
                                    call.result(0), call.stream);
    };
    type.dtype == DType::kUint8 ? convert(call.io.in<uint8_t>(0)) : convert(call.io.in<float>(0));
  });
}

Kernel standardize(const Standardize& /*op*/, const Signature& types, Context& gpu) {
  return {[shape = types.in[0].shape, &gpu](const Operands& io) {
    kernels::cuda::standardize(images_of(shape, io), io.in(0), io.out(0), gpu.stream());
  }};
}

Kernel mix_pairs(const MixPairs& /*op*/, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [shape = MixPairs::as_images(types.in[0].shape)](const Call& call) {
    kernels::cuda::mix_pairs({shape[0], shape[1], shape[2], call.io.in<formulas::Mix>(1)},
                             call.image(0), call.result(0), call.stream);
  });
}

}  // namespace

void add_image(KernelTable& table, Context& gpu) {
  table.add_with(gpu, convert_pixels, standardize, mix_pairs);
}

}  // namespace tic::cuda
