#pragma once

#include "runtime/device.h"
#include "step/step_settings.h"

namespace tic {

// One clone's tensors on its device. Weights, gradients, each slot and the averages are a flat
// buffer apiece, all laid out alike, with a named view for each variable.
struct CloneState {
  NamedTensors variables;  // Every view, for programs.
  NamedTensors stored;     // The views that checkpoints hold.
  Tensors shared;          // The buffers that all clones must start from: weights and slots.
};

// Slots and powers get their initial values, and the rest zeros.
CloneState allocate_state(const StepSettings& settings, bool with_averages, Device& device);
size_t state_bytes(const StepSettings& settings, bool with_averages);

}  // namespace tic
