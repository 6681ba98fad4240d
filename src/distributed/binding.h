#pragma once

#include "distributed/job_placement.h"

// By default mpirun binds each process to one core or one socket, however many stay idle.
namespace tic {

// Frees all of this process's threads from that binding. One that the user chose is kept. Call it
// after MPI has started, if it is to start.
void undo_default_binding(double stall_timeout_secs);

// For Open MPI 5. A process is bound to `hardware_threads`, and a core has `threads_per_core`.
bool is_default_binding(const JobPlacement& placement, int hardware_threads, int threads_per_core);

}  // namespace tic
