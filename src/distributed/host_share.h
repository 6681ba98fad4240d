#pragma once

#include <cstddef>

#include "distributed/cluster.h"

// A worker's part of a machine that other workers run on too.
namespace tic {

// Unless it is told otherwise, mpirun ties each process to one core or one socket, however many
// stay idle. A binding that was asked for is kept. Threads that exist already are not freed.
void undo_default_binding();

// The cores that it may use, divided by the workers that may use any of them. At least one. All
// workers must call it together.
int share_of_cores(const Cluster& cluster);

size_t share_of_memory(const Cluster& cluster);

}  // namespace tic
