#pragma once

#include <optional>

#include "distributed/launch.h"

namespace tic {

// Slim's description of a job on many machines.
struct ReplicaOptions {
  std::optional<int> worker_replicas;
  std::optional<int> task;
  int num_ps_tasks = 0;
  std::optional<bool> sync_replicas;
  std::optional<int> replicas_to_aggregate;
};

// Fails unless they describe what the launcher has started.
void check_replicas(const ReplicaOptions& options, const Launch& launch);

// Slim divides the steps of the learning rate's epoch by this.
int replicas_in_an_epoch(const ReplicaOptions& options);

}  // namespace tic
