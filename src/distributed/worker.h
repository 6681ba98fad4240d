#pragma once

#include <functional>

#include "distributed/cluster.h"

namespace tic {

// Runs `work` as one of the launcher's workers, or alone, in which case MPI is never started.
// Among several workers, all but worker 0 log only warnings and errors, an error on one ends them
// all, and none returns before all are done. Call it before starting any thread.
void run_as_worker(double stall_timeout_secs, const std::function<void(const Cluster&)>& work);

}  // namespace tic
