#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "runtime/gpu_platform.h"

// From CUDA's statuses to what is really wrong.
namespace tic::cuda {

// 13000 is "13.0".
std::string cuda_version_text(int version);

// The newest CUDA that the driver runs, or zero if there is no driver.
int driver_version();

// For a failure of cudaGetDeviceCount.
Problem why_no_gpus(cudaError_t status);

// For a GPU that this build's kernels, or its cuDNN, cannot run on.
Problem not_built_for(const GpuInfo& gpu, int major, int minor);

// cuDNN 9.11 dropped Pascal and Volta. Later ones still plan for them, but cannot run the plans.
bool cudnn_runs_on(int major, int minor);

}  // namespace tic::cuda
