#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/stopwatch.h"
#include "runtime/device.h"

namespace tic {

// Synchronizes with a device, which must outlive this.
class DeviceWaiter {
 public:
  explicit DeviceWaiter(Device& device) : device_(device), on_device_(copy_to(device, on_host_)) {}

  // A download takes effect after all earlier work, and is complete on return.
  void wait() { device_.download(on_device_, on_host_); }

 private:
  Device& device_;
  Tensor on_host_ = Tensor::scalar(0.0F);
  Tensor on_device_;
};

struct KernelTime {
  std::string op;
  Signature types;      // Empty for work that is not an op, such as an upload.
  std::string library;  // Empty for a kernel of our own.
  double seconds = 0;
};

// Times a device's work kernel by kernel. It synchronizes after each, so on a GPU nothing overlaps,
// and each time includes a launch and a wait.
class KernelTimer {
 public:
  explicit KernelTimer(Device& device) : waiter_(device) {}

  void start();
  // Attributes the time since the previous call, or since `start`, to this op.
  void record(std::string_view op, const Signature& types = {}, std::string_view library = {});

  const std::vector<KernelTime>& times() const { return times_; }

 private:
  DeviceWaiter waiter_;
  Stopwatch stopwatch_;
  std::vector<KernelTime> times_;
};

}  // namespace tic
