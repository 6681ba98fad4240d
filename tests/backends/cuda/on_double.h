#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <memory>
#include <string_view>

#include "backends/cuda/cuda_platform.h"
#include "tests/backends/cuda/double/double.h"

namespace tic {

// Starts the double afresh, with all of its GPUs visible.
inline void start_double(std::string_view settings = "") {
  unsetenv("CUDA_VISIBLE_DEVICES");
  cuda_double::reset(settings);
}

inline const GpuOptions kExactly{.precision = Precision::kFloat32, .deterministic = true};

inline std::unique_ptr<Device> open_gpu(int index = 0, const GpuOptions& options = kExactly) {
  return cuda::platform().open(cuda::platform().visible_gpus().at(index), options);
}

}  // namespace tic
