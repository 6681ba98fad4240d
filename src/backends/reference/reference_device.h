#pragma once

#include <string>

#include "runtime/host_device.h"

namespace tic {

// Every op but the fused ones, as plain loops on one thread that sum in double.
KernelTable reference_kernels();

// Slow and obviously right: the other back ends are tested against it.
class ReferenceDevice : public HostDevice {
 public:
  ReferenceDevice() : HostDevice(reference_kernels()) {}

  std::string description() const override { return "reference"; }
  void make_current() override {}
};

}  // namespace tic
