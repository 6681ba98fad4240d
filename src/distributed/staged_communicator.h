#pragma once

#include <memory>
#include <vector>

#include "distributed/cluster.h"
#include "runtime/communicator.h"
#include "runtime/device.h"

namespace tic {

// Stages the devices' tensors through host memory. It is slower than NCCL, but works when the GPUs'
// links are broken. The devices must outlive the communicators.
std::vector<std::unique_ptr<Communicator>> make_staged_communicators(
    const std::vector<Device*>& devices, const Cluster& cluster);

}  // namespace tic
