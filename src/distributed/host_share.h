#pragma once

#include <cstddef>

#include "distributed/cluster.h"

// A worker's share of the cores and memory of a machine that other workers run on too.
namespace tic {

// By default mpirun binds each process to one core or one socket, however many stay idle. An
// explicit binding is kept. Threads that exist already stay bound.
void undo_default_binding();

// The cores that this worker may use, divided by the workers that may use any of them, and at least
// one. A collective.
int share_of_cores(const Cluster& cluster);

size_t share_of_memory(const Cluster& cluster);

}  // namespace tic
