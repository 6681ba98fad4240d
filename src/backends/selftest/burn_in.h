#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace tic {

struct BurnInResult {
  int64_t rounds = 0;
  double flops = 0;  // While multiplying.
  std::optional<std::string> failure;
};

// Multiplies matrices on all the devices at once, and checks every result. The load comes in
// bursts, which is what trips a weak power supply. A device that fails does not stop the others.
std::vector<BurnInResult> burn_in(const std::vector<Device*>& devices, double seconds);

}  // namespace tic
