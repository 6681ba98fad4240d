#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tic::cuda {

// What cuDNN needs to know to plan for an offline GPU: one that is named, but not installed.
struct GpuSpec {
  std::string_view name;
  int major;
  int minor;
  int sm_count;
  int threads_per_sm;
  int blocks_per_sm;
  int shared_kib;  // The most shared memory that a block can ask for.
  int l2_kib;
  int64_t memory_mib;
  int clock_mhz;
  int memory_clock_mhz;
};

// In any letter case, and with or without spaces.
const GpuSpec& find_gpu_spec(std::string_view name);

std::string cudnn_description(const GpuSpec& spec);

}  // namespace tic::cuda
