#include "kernels/cuda/packing.h"

#include "backends/cuda/families.h"
#include "graph/ops/lowered.h"

namespace tic::cuda {
namespace {

using kernels::cuda::Filter;
using kernels::cuda::kFiltersPerLaunch;

std::vector<Filter> filters_of(const Types& plain_types, const std::vector<std::byte*>& plain,
                               const Types& packed_types, const std::vector<std::byte*>& packed) {
  std::vector<Filter> filters;
  for (size_t k = 0; k < plain.size(); ++k) {
    const Shape& shape = plain_types[k].shape;
    filters.push_back({.plain = plain[k],
                       .packed = packed[k],
                       .storage = storage_of(packed_types[k].dtype),
                       .taps = shape[0] * shape[1],
                       .channels = shape[2],
                       .packed_channels = packed_types[k].shape[3],
                       .depth = shape[3]});
  }
  return filters;
}

Kernel kernel_of_filters(const Signature& types, Context& gpu,
                         std::function<void(const Call&)> launch) {
  Kernel kernel = kernel_of(types, gpu, std::move(launch));
  kernel.launches = static_cast<int>(types.in.size() + kFiltersPerLaunch - 1) / kFiltersPerLaunch;
  return kernel;
}

Kernel pack_weights(const PackWeights& /*op*/, const Signature& types, Context& gpu) {
  return kernel_of_filters(types, gpu, [](const Call& call) {
    kernels::cuda::pack_filters(
        filters_of(call.types.in, call.io.inputs, call.types.out, call.io.outputs), call.stream);
  });
}

Kernel unpack_gradients(const UnpackGradients& /*op*/, const Signature& types, Context& gpu) {
  return kernel_of_filters(types, gpu, [](const Call& call) {
    kernels::cuda::unpack_filters(
        filters_of(call.types.out, call.io.outputs, call.types.in, call.io.inputs), call.stream);
  });
}

Kernel pad_for_tensor_cores(const PadForTensorCores& /*op*/, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [](const Call& call) {
    kernels::cuda::pad_for_tensor_cores(pixels_of(call.types.in[0]), call.image(0), call.result(0),
                                        call.stream);
  });
}

}  // namespace

void add_packing(KernelTable& table, Context& gpu) {
  table.add_with(gpu, pack_weights, unpack_gradients, pad_for_tensor_cores);
}

}  // namespace tic::cuda
