#pragma once

#include <string>

#include "graph/op.h"
#include "runtime/kernel.h"
#include "runtime/precision.h"

namespace tic {

// What graphs are compiled for: a device, or only the description of one.
class Target {
 public:
  virtual ~Target() = default;

  // For the log: "CPU (AVX2, 8 threads)", "GPU 0 (Tesla T4)".
  virtual std::string description() const = 0;
  virtual Precision precision() const = 0;
  virtual bool supports(const Op& op, const Types& inputs) const = 0;
  // Whether kernels that do not depend on each other may run side by side, on several streams.
  virtual bool forks() const { return false; }

  // Call this on a thread before it calls `prepare`, or any method of Device.
  virtual void make_current() = 0;
  virtual Kernel prepare(const Op& op, const Signature& types) = 0;
};

}  // namespace tic
