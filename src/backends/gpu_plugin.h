#pragma once

#include "runtime/gpu_platform.h"

namespace tic {

// Opens the CUDA plug-in, which stays open: the file that TIC_CUDA_PLUGIN names, or else the one
// beside the program. Throws GpuUnavailable.
const GpuPlatform& open_gpu_platform();
// The same, also where there is no driver. It can then only plan for offline GPUs.
const GpuPlatform& open_gpu_platform_for_planning();

// Whether there is an NVIDIA GPU or driver here, usable or not.
bool has_signs_of_a_gpu();

}  // namespace tic
