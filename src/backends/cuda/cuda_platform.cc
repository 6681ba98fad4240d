#include "backends/cuda/cuda_platform.h"

#include <nccl.h>

#include <cstdlib>

#include "backends/cuda/cuda_device.h"
#include "backends/cuda/diagnosis.h"
#include "backends/cuda/families.h"
#include "backends/cuda/nccl_communicator.h"
#include "backends/cuda/peer_route.h"
#include "graph/ops/lowered.h"
#include "kernels/cuda/basic.h"

namespace tic::cuda {
namespace {

constexpr int kAmpere = 8;

// cuDNN 9 and NCCL number their versions alike: 91900 is 9.19.0.
std::string version_text(int version) {
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

std::string cublas_version() {
  const auto part = [](libraryPropertyType which) {
    int number = 0;
    check(cublasGetProperty(which, &number));
    return number;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

cudaDeviceProp properties_of(int gpu) {
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, gpu);
  if (status != cudaSuccess) throw GpuUnavailable(why_no_gpus(status));
  return properties;
}

GpuInfo describe_gpu(int index, int count) {
  const cudaDeviceProp properties = properties_of(index);
  GpuInfo gpu{.index = index,
              .name = properties.name,
              .capability = fmt::format("{}.{}", properties.major, properties.minor),
              .has_tf32_and_bfloat16 = properties.major >= kAmpere,
              .bus_id = fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID,
                                    properties.pciBusID, properties.pciDeviceID),
              .memory_bytes = properties.totalGlobalMem};
  for (int other = 0; other < count; ++other) {
    int is_peer = 0;
    if (other != index) cudaDeviceCanAccessPeer(&is_peer, index, other);
    if (is_peer != 0) gpu.peers.push_back(other);
  }
  return gpu;
}

bool runs_our_kernels(const std::shared_ptr<WatchedStream>& stream) {
  const Buffer cell = allocate_on(stream, sizeof(float));
  bool runs = true;
  stream->submit("its first kernel", [&] {
    try {
      kernels::cuda::fill(1, 0, reinterpret_cast<float*>(cell.get()), stream->handle());
    } catch (const kernels::cuda::LaunchFailure& failure) {
      runs = false;
      if (failure.status != cudaErrorNoKernelImageForDevice &&
          failure.status != cudaErrorUnsupportedPtxVersion) {
        throw;
      }
    }
  });
  stream->synchronize();
  return runs;
}

// cuDNN loads most of itself only when it first plans.
void check_cudnn_is_complete(Device& device) {
  try {
    device.prepare(PackedConv{{.size = {3, 3}}},
                   {{floats({1, 8, 8, 8}), floats({8, 3, 3, 8})}, {floats({1, 8, 8, 8})}});
  } catch (const Error& error) {
    throw GpuUnavailable(
        {fmt::format("cuDNN cannot plan the simplest convolution ({})", error.what()),
         "Install all of cuDNN's libraries, with cuBLASLt and NVRTC, for this CUDA"});
  }
}

GpuOptions with_precision_for(const std::string& gpu_name, int major, GpuOptions options) {
  const bool is_recent = major >= kAmpere;
  if (!options.precision)
    options.precision = is_recent ? Precision::kBfloat16 : Precision::kFloat32;
  if (is_recent || options.precision == Precision::kFloat32) return options;
  throw GpuUnavailable(
      {fmt::format("{} has no {}, which came with Ampere", gpu_name, name_of(*options.precision)),
       "Use --precision=fp32"});
}

// CUDA_LAUNCH_BLOCKING is set to find the op that fails, which a CUDA graph would hide.
bool launches_block() {
  const char* variable = std::getenv("CUDA_LAUNCH_BLOCKING");
  return variable != nullptr && std::string_view(variable) == "1";
}

std::unique_ptr<Device> open_gpu(const GpuInfo& gpu, GpuOptions options) {
  if (launches_block()) options.graphs = false;
  const cudaDeviceProp properties = properties_of(gpu.index);
  const auto stream =
      std::make_shared<WatchedStream>(gpu.index, describe(gpu), options.stall_timeout_secs);
  if (!cudnn_runs_on(properties.major, properties.minor) || !runs_our_kernels(stream)) {
    throw GpuUnavailable(not_built_for(gpu, properties.major, properties.minor));
  }
  auto device = std::make_unique<CudaDevice>(
      stream, properties, with_precision_for(describe(gpu), properties.major, options));
  check_cudnn_is_complete(*device);
  return device;
}

// Prepares the very kernels that such a GPU would get. The options have their precision set.
class OfflineTarget : public Target {
 public:
  OfflineTarget(const GpuSpec& spec, const GpuOptions& options)
      : name_(spec.name), context_(spec, options), kernels_(gpu_kernels(context_)) {}

  std::string description() const override { return name_; }
  Precision precision() const override { return context_.precision(); }
  bool supports(const Op& op, const Types& inputs) const override {
    return has_kernel(kernels_, op, inputs, context_);
  }
  bool forks() const override { return context_.forks(); }
  void make_current() override {}

  Kernel prepare(const Op& op, const Signature& types) override {
    try {
      return kernels_.prepare(op, types);
    } catch (const LibraryError& error) {
      fail("{} cannot be planned for the {}: {}", describe(op.name(), types), name_, error.what());
    }
  }

 private:
  std::string name_;
  Context context_;
  KernelTable kernels_;
};

class CudaPlatform : public GpuPlatform {
 public:
  std::vector<LibraryVersion> libraries() const override {
    int nccl = 0;
    ncclGetVersion(&nccl);
    const int driver = driver_version();
    return {{"CUDA driver", driver > 0 ? cuda_version_text(driver) : "none"},
            {"CUDA runtime", cuda_version_text(CUDART_VERSION)},
            {"cuDNN", version_text(static_cast<int>(cudnnGetVersion()))},
            {"cuBLAS", cublas_version()},
            {"NCCL", version_text(nccl)}};
  }

  std::vector<GpuInfo> visible_gpus() const override {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess) throw GpuUnavailable(why_no_gpus(status));
    if (count == 0) throw GpuUnavailable(why_no_gpus(cudaErrorNoDevice));
    std::vector<GpuInfo> gpus;
    gpus.reserve(count);
    for (int index = 0; index < count; ++index) gpus.push_back(describe_gpu(index, count));
    return gpus;
  }

  std::unique_ptr<Device> open(const GpuInfo& gpu, const GpuOptions& options) const override {
    try {
      return open_gpu(gpu, options);
    } catch (const GpuUnavailable&) {
      throw;
    } catch (const Error& error) {
      throw GpuUnavailable(
          {error.what(), fmt::format("See in nvidia-smi whether another program has taken it, and "
                                     "check that cuDNN and cuBLAS are those for CUDA {}",
                                     CUDART_VERSION / 1000)});
    }
  }

  std::unique_ptr<Route> route(Device& from, Device& to, const TensorType& type) const override {
    return make_peer_route(dynamic_cast<CudaDevice&>(from).stream(),
                           dynamic_cast<CudaDevice&>(to).stream(), type.bytes());
  }

  OfflineGpu find_offline_gpu(std::string_view name, const GpuOptions& options) const override {
    const GpuSpec& spec = cuda::find_gpu_spec(name);
    const GpuOptions resolved =
        with_precision_for(fmt::format("the {}", spec.name), spec.major, options);
    try {
      return {std::make_unique<OfflineTarget>(spec, resolved),
              (spec.memory_mib << 20) - kReservedForLibraries};
    } catch (const LibraryError& error) {
      fail("this cuDNN cannot plan for a GPU that is not there: {}", error.what());
    }
  }

  std::string new_link_id() const override { return new_nccl_id(); }

  std::vector<std::unique_ptr<Communicator>> link(const std::vector<Device*>& devices,
                                                  const LinkPlace& place) const override {
    std::vector<std::shared_ptr<WatchedStream>> streams;
    streams.reserve(devices.size());
    for (Device* device : devices) streams.push_back(dynamic_cast<CudaDevice&>(*device).stream());
    // Reductions inside an NVSwitch have no fixed order.
    if (dynamic_cast<CudaDevice&>(*devices.front()).is_deterministic()) {
      setenv("NCCL_NVLS_ENABLE", "0", /*replace=*/0);
    }
    return make_nccl_communicators(streams, place);
  }
};

}  // namespace

const GpuPlatform& platform() {
  static const CudaPlatform only;
  return only;
}

}  // namespace tic::cuda
