#pragma once

#include <memory>

#include "backends/cuda/context.h"
#include "backends/cuda/cuda_streams.h"
#include "backends/cuda/staging.h"
#include "runtime/device.h"

namespace tic::cuda {

// One GPU. Its kernels go to the main stream, unless a program forks. Uploads and all-reduces use
// side streams.
class CudaDevice : public Device {
 public:
  // The options have their precision set.
  CudaDevice(std::shared_ptr<WatchedStream> stream, const cudaDeviceProp& properties,
             const GpuOptions& options);

  const std::shared_ptr<WatchedStream>& stream() const { return stream_; }

  bool is_deterministic() const { return options_.deterministic; }

  Precision precision() const override { return context_.precision(); }
  bool is_asynchronous() const override { return true; }
  bool is_busy() override { return stream_->is_busy(); }
  std::string description() const override { return stream_->gpu_name(); }
  void make_current() override {}  // The stream does so in each call.
  void set_stall_timeout(double seconds) override { stream_->set_timeout_secs(seconds); }

  bool supports(const Op& op, const Types& inputs) const override;
  bool forks() const override { return context_.forks(); }
  Kernel prepare(const Op& op, const Signature& types) override;

  FreeMemory free_memory() override;
  Buffer allocate(size_t bytes) override { return allocate_on(stream_, bytes); }
  Buffer allocate_pinned(size_t bytes) override;
  void upload(const Tensor& on_host, const Tensor& to) override;
  void download(const Tensor& from, const Tensor& on_host) override;
  void copy(const Tensor& from, const Tensor& to) override;
  Uploader prepare_uploads(Tensors to) override;
  std::unique_ptr<DelayedDownload> prepare_downloads(Tensors from) override;
  Streams* streams() override { return forks() ? &streams_ : nullptr; }
  Work record(Work work) override;

 private:
  GpuOptions options_;
  std::shared_ptr<WatchedStream> stream_;
  CudaStreams streams_;
  Staging staging_;
  Context context_;
  KernelTable kernels_;
};

}  // namespace tic::cuda
