#include "backends/cuda/diagnosis.h"

#include <cstdlib>

#include "backends/cuda/errors.h"

namespace tic::cuda {
namespace {

bool is_before_turing(int major, int minor) { return major * 10 + minor < 75; }

Problem missing_or_old_driver() {
  if (driver_version() == 0) {
    return {"this machine has no NVIDIA driver",
            "Install NVIDIA's driver until nvidia-smi lists the GPU; give Docker --gpus=all"};
  }
  // Any driver of a major version runs all of that version's releases.
  const int first_fit_driver = CUDART_VERSION >= 13000 ? 580 : 525;
  return {fmt::format("the NVIDIA driver is too old: it runs CUDA {}, and this build uses {}",
                      cuda_version_text(driver_version()), cuda_version_text(CUDART_VERSION)),
          fmt::format("Install driver {} or later, or build with an older CUDA", first_fit_driver)};
}

Problem missing_or_hidden_gpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) {
    return {"the NVIDIA driver finds no GPU",
            "See whether nvidia-smi lists one; give Docker --gpus=all"};
  }
  return {fmt::format("CUDA_VISIBLE_DEVICES=\"{}\" hides every GPU", visible),
          "Unset it, or list GPUs by their numbers from 0, each once, such as 0,1"};
}

}  // namespace

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

Problem why_no_gpus(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
      return missing_or_old_driver();
    case cudaErrorNoDevice:
    case cudaErrorInvalidDevice:
      return missing_or_hidden_gpu();
    case cudaErrorStubLibrary:
      return {"the libcuda.so.1 that was found is the toolkit's stub, and no NVIDIA driver",
              "Take the stubs folder out of LD_LIBRARY_PATH, and install NVIDIA's driver"};
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return {
          "the NVIDIA driver's library and its kernel module are of different versions",
          "Reboot, if the driver was just updated. In a container, remove /usr/local/cuda/compat"};
    case cudaErrorSystemNotReady:
      return {"the GPUs' NVSwitch is not ready",
              "Start nvidia-fabricmanager, in the driver's version"};
    default:
      return {fmt::format("the NVIDIA driver does not start ({})", reason(status)),
              "See nvidia-smi and dmesg. After a suspend, reload the module nvidia_uvm, or reboot"};
  }
}

Problem not_built_for(const GpuInfo& gpu, int major, int minor) {
  const std::string configure = fmt::format("-DCMAKE_CUDA_ARCHITECTURES={}{}", major, minor);
  return {fmt::format("this program was not built for {}, of compute capability {}", describe(gpu),
                      gpu.capability),
          is_before_turing(major, minor)
              ? "Build it with CUDA 12.9, cuDNN 9.10 and " + configure + ", as docs/gpu.md shows"
              : "Build it with " + configure};
}

bool cudnn_runs_on(int major, int minor) {
  return cudnnGetVersion() < 91100 || !is_before_turing(major, minor);
}

}  // namespace tic::cuda
