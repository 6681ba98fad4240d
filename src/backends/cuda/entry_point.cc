#include <string_view>

#include "backends/cuda/cuda_platform.h"
#include "runtime/interface_hash.h"

extern "C" const tic::GpuPlatform* tic_gpu_platform(const char* interface_hash) {
  return std::string_view(interface_hash) == tic::kInterfaceHash ? &tic::cuda::platform() : nullptr;
}
