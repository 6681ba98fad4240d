#pragma once

#include <string>

#include "kernels/cpu/convolution/arithmetic.h"
#include "runtime/host_device.h"

namespace tic {

// The tuned back end: oneDNN for fully connected layers and AMX, our own SIMD kernels for the
// rest. The same inputs and thread count give the same bits.
class CpuDevice : public HostDevice {
 public:
  explicit CpuDevice(int threads, Precision precision = Precision::kFloat32,
                     kernels::cpu::Arithmetic in_bfloat16 = kernels::cpu::fastest_arithmetic());

  std::string description() const override;
  Precision precision() const override { return precision_; }
  void make_current() override;

 private:
  int threads_;
  Precision precision_;
};

// bfloat16 if this processor trains faster in that. It works on any.
Precision fastest_cpu_precision();

std::string onednn_version();

}  // namespace tic
