#include "backends/cuda/gpu_specs.h"

#include <cuda_runtime_api.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

#include "base/named.h"

namespace tic::cuda {
namespace {

constexpr GpuSpec kGpuSpecs[] = {{"H100", 9, 0, 132, 2048, 32, 227, 51200, 81079, 1980, 2619},
                                 {"A100", 8, 0, 108, 2048, 32, 163, 40960, 40339, 1410, 1215},
                                 {"RTX4090", 8, 9, 128, 1536, 24, 99, 73728, 24111, 2520, 10501},
                                 {"T4", 7, 5, 40, 1024, 16, 64, 4096, 14930, 1590, 5001},
                                 {"GTX1080Ti", 6, 1, 28, 2048, 32, 48, 2816, 11172, 1582, 5505}};

std::string simplified(std::string_view name) {
  std::string simple = to_lower(name);
  std::erase_if(simple, [](unsigned char c) { return std::isalnum(c) == 0; });
  return simple;
}

}  // namespace

const GpuSpec& find_gpu_spec(std::string_view name) {
  for (const GpuSpec& spec : kGpuSpecs) {
    if (simplified(spec.name) == simplified(name)) return spec;
  }
  return find_named(kGpuSpecs, name, "plan_only");
}

std::string cudnn_description(const GpuSpec& spec) {
  return nlohmann::json{{"deviceName", spec.name},
                        {"deviceVer", spec.major * 100 + spec.minor * 10},
                        {"driverVer", CUDART_VERSION},
                        {"multiProcessorCount", spec.sm_count},
                        {"warpSize", 32},
                        {"maxCtasPerSM", spec.blocks_per_sm},
                        {"maxThreadsPerBlock", 1024},
                        {"maxThreadsPerSM", spec.threads_per_sm},
                        {"regsPerBlock", 65536},
                        {"maxRegistersPerSM", 65536},
                        {"maxSharedMemoryPerBlock", 48 << 10},
                        {"maxSharedMemoryPerBlockOptin", spec.shared_kib << 10},
                        {"reservedSharedMemoryPerBlock", spec.major >= 8 ? 1024 : 0},
                        {"totalGlobalMem", spec.memory_mib << 20},
                        {"l2CacheSize", spec.l2_kib << 10},
                        {"smClockRateKHz", spec.clock_mhz * 1000},
                        {"memClockRateKHz", spec.memory_clock_mhz * 1000},
                        {"maxBlockSize", {1024, 1024, 64}},
                        {"maxGridSize", {INT32_MAX, 65535, 65535}},
                        {"supportCoopLaunch", 1},
                        {"pciDeviceId", 0},
                        {"cudaDeviceId", 0},
                        {"isTccDriver", 0}}
      .dump();
}

}  // namespace tic::cuda
