#pragma once

#include "runtime/gpu_platform.h"

namespace tic::cuda {

const GpuPlatform& platform();

}  // namespace tic::cuda
