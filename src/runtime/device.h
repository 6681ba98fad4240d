#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "base/tensor.h"
#include "runtime/streams.h"
#include "runtime/target.h"

namespace tic {

struct FreeMemory {
  size_t bytes = 0;
  bool is_ram = false;  // Host RAM, which all clones and the input share.
};

// Repeated copies of the same tensors to the host, which the device need not stand still for.
class DelayedDownload {
 public:
  virtual ~DelayedDownload() = default;

  // Takes the values that the work queued so far will leave.
  virtual void start() = 0;
  // Waits for those, and not for later work. They are valid until the next start.
  virtual const Tensors& finish() = 0;
};

// Memory, and a way to compute on it. Kernels and copies take effect in the order of their calls,
// though perhaps after those return. One thread uses a device at a time.
class Device : public Target {
 public:
  using Work = std::function<void()>;
  using Uploader = std::function<void(const Tensors& on_host)>;

  // How long a wait for the device may last before it fails with ExitStatus::kStalled.
  virtual void set_stall_timeout(double seconds) = 0;

  // Whether calls return before their work is done, so that a download leaves the device idle.
  virtual bool is_asynchronous() const = 0;
  virtual bool is_busy() = 0;  // Does not block.

  virtual FreeMemory free_memory() = 0;
  // Zeroed, and aligned to kAlignment.
  virtual Buffer allocate(size_t bytes) = 0;

  // Host memory that any device of this kind uploads with no copy on the host. Null if there is
  // none to be had. Like all allocation, it belongs before the first step.
  virtual Buffer allocate_pinned(size_t bytes) = 0;

  // Both are done with the host's tensor on return.
  virtual void upload(const Tensor& on_host, const Tensor& to) = 0;
  virtual void download(const Tensor& from, const Tensor& on_host) = 0;

  virtual void copy(const Tensor& from, const Tensor& to) = 0;

  // For repeated uploads to the same tensors, which may overlap earlier work. The buffers are
  // allocated now: on a GPU, kUploadsInFlight copies of the tensors. The device must outlive the
  // result. It holds a pinned tensor until so many further calls, and none may write to that.
  static constexpr int kUploadsInFlight = 2;
  virtual Uploader prepare_uploads(Tensors to) = 0;
  virtual std::unique_ptr<DelayedDownload> prepare_downloads(Tensors from) = 0;

  // Null unless the device forks.
  virtual Streams* streams() = 0;

  // Captures work that queues the same kernels and copies each time, and does nothing else. The
  // result replays that work, perhaps as one CUDA graph. The device must outlive the result.
  virtual Work record(Work work) = 0;
};

// These two allocate the copy.
Tensor copy_to(Device& device, const Tensor& on_host);
Tensor copy_from(Device& device, const Tensor& on_device);

}  // namespace tic
