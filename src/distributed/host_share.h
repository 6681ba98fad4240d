#pragma once

#include "distributed/cluster.h"

// A worker's share of the cores and memory of a machine that other workers run on too. Both
// functions are collectives.
namespace tic {

// The cores that this worker may use, divided by the workers that may use any of them, and at least
// one.
int share_of_cores(const Cluster& cluster);

// Limits available_memory() to this worker's share. Call it before any worker takes much.
void share_memory(const Cluster& cluster);

}  // namespace tic
