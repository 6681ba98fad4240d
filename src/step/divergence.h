#pragma once

#include <cstdint>
#include <vector>

#include "base/tensor.h"
#include "models/layers/network.h"

// Finding and naming values that are not finite. All failures have ExitStatus::kNotFinite.
namespace tic {

class Trainer;

// For a tensor on the host. Only floats can be non-finite.
bool is_finite(const Tensor& tensor);

// Before a save. Reads every value, so it covers slots and averages too.
void require_finite(const NamedTensors& tensors, int64_t step);

// These two wait for the devices, and read only the step record unless something is wrong.
void check_starting_weights(Trainer& trainer, const std::vector<ModelVariable>& variables);
// Of all the steps up to this one, which is the last that was started. Returns its loss.
float check_steps(Trainer& trainer, const std::vector<ModelVariable>& variables, int64_t step);

}  // namespace tic
