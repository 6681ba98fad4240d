#pragma once

#include <string>

#include "runtime/host_device.h"

namespace tic {

// The tuned back end: oneDNN for fully connected layers, our own SIMD kernels for the
// rest. The same inputs and thread count give the same bits.
class CpuDevice : public HostDevice {
 public:
  explicit CpuDevice(int threads);

  std::string description() const override;
  void make_current() override;

 private:
  int threads_;
};

std::string onednn_version();

}  // namespace tic
