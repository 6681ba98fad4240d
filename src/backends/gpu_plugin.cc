#include "backends/gpu_plugin.h"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "base/files.h"
#include "runtime/interface_hash.h"

namespace tic {
namespace {

constexpr const char* kPluginFile = "libtrain_image_classifier_cuda.so";
constexpr const char* kRebuild =
    "For GPUs, install train-image-classifier-gpu, or run scripts/build.sh, which says what it "
    "needs";

bool has_nvidia_driver() { return dlopen("libcuda.so.1", RTLD_LAZY) != nullptr; }

bool has_nvidia_gpu() {
  const auto first_word = [](const fs::path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
  };
  std::error_code if_absent;
  for (const fs::path& device : fs::directory_iterator("/sys/bus/pci/devices", if_absent)) {
    const bool is_display = first_word(device / "class").starts_with("0x03");
    if (is_display && first_word(device / "vendor") == "0x10de") return true;
  }
  return false;
}

Problem no_driver() {
  const std::string cure =
      "Install NVIDIA's driver until nvidia-smi lists the GPU; give Docker --gpus=all";
  if (has_nvidia_gpu()) return {"this machine has an NVIDIA GPU, but no driver for it", cure};
  return {"this machine has no NVIDIA driver, and no NVIDIA GPU was found",
          "If it has one: " + cure};
}

// Without a driver the plug-in stays closed, since its libraries take 0.2 s and 200 MB to load.
fs::path find_plugin(bool needs_driver) {
  const char* named = std::getenv("TIC_CUDA_PLUGIN");
  if (named != nullptr && *named != '\0') {
    if (fs::is_regular_file(named)) return fs::absolute(named);
    throw GpuUnavailable({fmt::format("TIC_CUDA_PLUGIN names {}, which is not a file", named),
                          "Correct it, or unset it"});
  }
  fs::path beside = fs::read_symlink("/proc/self/exe").parent_path() / kPluginFile;
  if (!fs::exists(beside)) {
    throw GpuUnavailable(
        {fmt::format("this program was built without CUDA (there is no {})", beside.string()),
         kRebuild});
  }
  if (needs_driver && !has_nvidia_driver()) throw GpuUnavailable(no_driver());
  return beside;
}

const GpuPlatform& open_plugin(const fs::path& file) {
  void* plugin = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) {
    throw GpuUnavailable(
        {fmt::format("a library that GPUs need is missing or unfit ({})", dlerror()),
         "Install it, or add its folder to LD_LIBRARY_PATH"});
  }
  auto* entry = reinterpret_cast<GpuEntryPoint*>(dlsym(plugin, kGpuEntryPoint));
  const GpuPlatform* platform = entry != nullptr ? entry(kInterfaceHash) : nullptr;
  if (platform == nullptr) {
    throw GpuUnavailable({fmt::format("{} is from another build of this program", file.string()),
                          "Build or copy the two together"});
  }
  return *platform;
}

}  // namespace

const GpuPlatform& open_gpu_platform() { return open_plugin(find_plugin(/*needs_driver=*/true)); }

const GpuPlatform& open_gpu_platform_for_planning() {
  return open_plugin(find_plugin(/*needs_driver=*/false));
}

bool has_signs_of_a_gpu() { return has_nvidia_gpu() || has_nvidia_driver(); }

}  // namespace tic
