#include "backends/cuda/cuda_device.h"

#include <algorithm>
#include <utility>

#include "backends/cuda/families.h"
#include "backends/cuda/pinned_download.h"
#include "backends/cuda/upload_queue.h"
#include "runtime/failure.h"

namespace tic::cuda {
namespace {

size_t bytes_to_copy(const Tensor& from, const Tensor& to) {
  ensure(from.type() == to.type(), "a copy keeps the type and shape");
  return from.type().bytes();
}

// Work that is replayed as a CUDA graph. Its first run is eager: the libraries load their kernels,
// and plans are tried and timed.
class GraphedWork {
 public:
  GraphedWork(std::shared_ptr<WatchedStream> stream, Device::Work work)
      : stream_(std::move(stream)), work_(std::move(work)) {}

  void operator()() {
    if (!std::exchange(has_run_, true)) return work_();
    if (!graph_) graph_ = own(stream_, stream_->capture(work_), cudaGraphExecDestroy);
    stream_->launch(graph_.get());
  }

 private:
  std::shared_ptr<WatchedStream> stream_;
  Device::Work work_;
  bool has_run_ = false;
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace

CudaDevice::CudaDevice(std::shared_ptr<WatchedStream> stream, const cudaDeviceProp& properties,
                       const GpuOptions& options)
    : options_(options),
      stream_(std::move(stream)),
      streams_(*stream_),
      staging_(stream_),
      context_(stream_, staging_, properties, options),
      kernels_(gpu_kernels(context_)) {}

bool CudaDevice::supports(const Op& op, const Types& inputs) const {
  return has_kernel(kernels_, op, inputs, context_);
}

Kernel CudaDevice::prepare(const Op& op, const Signature& types) {
  if (!supports(op, types.in))
    fail("internal error: {} has no kernel for {}", description(), op.name());
  const std::string what = describe(op.name(), types);
  Kernel kernel;
  stream_->attempt(what, [&] { kernel = kernels_.prepare(op, types); });
  kernel.run = [this, what, launch = std::move(kernel.run)](const Operands& io) {
    stream_->submit(what, [&] { launch(io); });
  };
  return kernel;
}

FreeMemory CudaDevice::free_memory() {
  size_t free = 0;
  size_t total = 0;
  stream_->attempt("measuring its memory", [&] { check(cudaMemGetInfo(&free, &total)); });
  return {.bytes = free - std::min(free, kReservedForLibraries)};
}

// The system may limit pinned memory. If the GPU itself has failed, its next call says so.
Buffer CudaDevice::allocate_pinned(size_t bytes) {
  try {
    return cuda::allocate_pinned(stream_, bytes);
  } catch (const DeviceFailure&) {
    return nullptr;
  }
}

void CudaDevice::upload(const Tensor& on_host, const Tensor& to) {
  staging_.upload({on_host.data(), bytes_to_copy(on_host, to)}, to.data());
}

void CudaDevice::download(const Tensor& from, const Tensor& on_host) {
  staging_.download(from.data(), {on_host.data(), bytes_to_copy(from, on_host)});
}

void CudaDevice::copy(const Tensor& from, const Tensor& to) {
  stream_->submit("a copy", [&] {
    check(cudaMemcpyAsync(to.data(), from.data(), bytes_to_copy(from, to), cudaMemcpyDeviceToDevice,
                          stream_->handle()));
  });
}

Device::Uploader CudaDevice::prepare_uploads(Tensors to) {
  return UploadQueue(stream_, std::move(to));
}

std::unique_ptr<DelayedDownload> CudaDevice::prepare_downloads(Tensors from) {
  return std::make_unique<PinnedDownload>(stream_, std::move(from));
}

Device::Work CudaDevice::record(Work work) {
  if (!options_.graphs) return work;
  return GraphedWork(stream_, std::move(work));
}

}  // namespace tic::cuda
