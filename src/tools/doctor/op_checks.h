#pragma once

#include <set>
#include <string>
#include <vector>

#include "backends/selftest/op_cases.h"
#include "runtime/device.h"

namespace tic {

struct OpFindings {
  int checks = 0;
  double worst_error = 0;  // Among those in fp32 that passed.
  std::vector<std::string> wrong;
  bool has_wrong_engine = false;
  bool has_wrong_streams = false;
  std::set<std::string> engines;  // That ran, with their precision: "forward:62 in bf16".

  int passed() const { return checks - static_cast<int>(wrong.size()); }
};

// Runs cases on a device, and records those whose results are too far from a baseline device's.
class OpChecker {
 public:
  OpChecker(Device& device, OpFindings& findings) : device_(device), findings_(findings) {}

  // With the engine that the device chooses.
  void check(const OpCase& test, Device& baseline);

  // For a convolution: once with each engine that timing could choose, and that has not run yet.
  void check_new_engines(const OpCase& test, Device& baseline);

  // For a deterministic device: the case as a program on several streams, replayed as a step is,
  // must have the bits that its kernels give one after another.
  void check_streams(const OpCase& test);

 private:
  bool has_run(const std::string& engine, const OpCase& test) const;
  void record(const OpCase& test, double error, const std::string& engine);

  Device& device_;
  OpFindings& findings_;
};

}  // namespace tic
