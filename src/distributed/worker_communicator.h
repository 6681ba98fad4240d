#pragma once

#include <memory>
#include <vector>

#include "distributed/cluster.h"
#include "runtime/communicator.h"

namespace tic {

// Links the threads of all workers, `clones` in each, whose tensors are in host memory. Element k
// has the rank worker * clones + k. The all-reduce between workers overlaps the threads' later
// work.
std::vector<std::unique_ptr<Communicator>> make_worker_communicators(const Cluster& cluster,
                                                                     int clones);

}  // namespace tic
