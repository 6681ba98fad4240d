#pragma once

#include "runtime/device.h"
#include "tools/benchmark/measurements.h"

namespace tic {

// The best that a device does on a large matrix product, and on adding arrays that no cache holds.
// Both are ordinary ops, so any device can be measured. It takes about a second.
Rates measure_ceilings(Device& device);

}  // namespace tic
