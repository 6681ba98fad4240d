#pragma once

#include <utility>

#include "runtime/device.h"

namespace tic {

// What devices that compute in the host's own memory have in common.
class HostDevice : public Device {
 public:
  explicit HostDevice(KernelTable kernels) : kernels_(std::move(kernels)) {}

  Precision precision() const override { return Precision::kFloat32; }
  bool is_asynchronous() const override { return false; }
  bool is_busy() override { return false; }
  void set_stall_timeout(double /*seconds*/) override {}  // Kernels end before they return.
  bool supports(const Op& op, const Types& /*inputs*/) const override { return kernels_.has(op); }
  Kernel prepare(const Op& op, const Signature& types) override;
  FreeMemory free_memory() override;
  Buffer allocate(size_t bytes) override;
  Buffer allocate_pinned(size_t /*bytes*/) override { return nullptr; }
  void upload(const Tensor& on_host, const Tensor& to) override { copy(on_host, to); }
  void download(const Tensor& from, const Tensor& on_host) override { copy(from, on_host); }
  void copy(const Tensor& from, const Tensor& to) override;
  Uploader prepare_uploads(Tensors to) override;
  std::unique_ptr<DelayedDownload> prepare_downloads(Tensors from) override;
  Streams* streams() override { return nullptr; }
  Work record(Work work) override { return work; }

 private:
  KernelTable kernels_;
};

}  // namespace tic
