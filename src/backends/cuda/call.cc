#include "backends/cuda/call.h"

#include <utility>

namespace tic::cuda {
namespace {

ImageOut image_at(std::byte* data, const TensorType& type, int64_t first) {
  return {data, storage_of(type.dtype), pixels_of(type).channels, first};
}

}  // namespace

Pixels pixels_of(const TensorType& type) {
  const int64_t channels = type.shape.empty() ? 1 : type.shape.back();
  return {type.elements() / channels, channels};
}

ImageIn Call::image(int input, int64_t first) const {
  return image_at(io.inputs[input], types.in[input], first);
}

ImageOut Call::result(int output, int64_t first) const {
  return image_at(io.outputs[output], types.out[output], first);
}

ImageOut Call::scratch_like(const TensorType& type) const { return image_at(io.scratch, type, 0); }

void Call::copy_unless_in_place() const {
  if (io.outputs[0] == io.inputs[0]) return;
  check(cudaMemcpyAsync(io.outputs[0], io.inputs[0], types.in[0].bytes(), cudaMemcpyDeviceToDevice,
                        stream));
}

kernels::cuda::ChannelAffine Call::affine(int input, formulas::Activation activation) const {
  return {io.in(input), io.in(input + 1), activation};
}

kernels::cuda::AppliedAffine Call::applied(int input,
                                           std::optional<formulas::Activation> activation) const {
  if (!activation) return {image(input)};
  return {image(input), affine(input + 1, *activation)};
}

Kernel kernel_of(const Signature& types, Context& gpu, std::function<void(const Call&)> launch) {
  const auto run = [types, &gpu, launch = std::move(launch)](const Operands& io) {
    launch({types, io, gpu.stream()});
  };
  return {.run = run, .bytes_moved = types.bytes()};
}

Kernel with_second_stage(Kernel kernel, size_t scratch_bytes) {
  kernel.scratch_bytes += scratch_bytes;
  kernel.launches += 1;
  *kernel.bytes_moved += 2 * scratch_bytes;
  return kernel;
}

}  // namespace tic::cuda
