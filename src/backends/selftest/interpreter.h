#pragma once

#include "graph/graph.h"
#include "runtime/device.h"

// Runs ops with no passes and no planned memory, from and to host tensors. Each is allocated alone
// and starts as NaN, so ASan sees any overrun, and a value that is never written shows.
namespace tic {

Tensors run_op(Device& device, const Op& op, const Tensors& inputs);

// `given` has the inputs and the variables. Returns the outputs, and what is assigned.
NamedTensors interpret(const Graph& graph, Device& device, const NamedTensors& given);

}  // namespace tic
