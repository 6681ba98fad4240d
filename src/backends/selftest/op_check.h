#pragma once

#include "backends/selftest/op_cases.h"
#include "runtime/device.h"

namespace tic {

// For bfloat16 cases. A stored value is off by at most half of this, and a result of fused ops may
// have been through a few.
constexpr double kBfloat16Tolerance = 1.0 / 128;

// How far the device's outputs are from the baseline's, at worst, as a share of each output's
// largest value, or of one if that is less. A NaN is infinitely far.
double error_against(Device& baseline, const OpCase& test, Device& device);
double error_against_reference(const OpCase& test, Device& device);

// Null unless the case is a convolution, for which the target has a library's engines.
std::shared_ptr<EngineChoice> engines_of(const OpCase& test, Target& target);

}  // namespace tic
