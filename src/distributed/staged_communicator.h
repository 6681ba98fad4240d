#pragma once

#include <memory>
#include <vector>

#include "distributed/cluster.h"
#include "runtime/communicator.h"
#include "runtime/device.h"

namespace tic {

// Links the devices of all workers through the hosts' memory. It is slower than their own links,
// but works when those are broken. The devices must outlive the communicators.
std::vector<std::unique_ptr<Communicator>> make_staged_communicators(
    const std::vector<Device*>& devices, const Cluster& cluster);

}  // namespace tic
