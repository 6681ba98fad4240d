#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "distributed/cluster.h"
#include "distributed/launch.h"
#include "run/flags/settings.h"

// Slim's flags for many machines. Here the launcher decides what those flags decided in Slim.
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

std::vector<Flag> replica_flags(ReplicaOptions& options);
Flag master_flag();

// If --master has a value, fails with the mpirun line that does what was meant.
void refuse_master(std::string_view command, const Settings& given);

// Gives every worker the chief's settings, which may come from a file that only the chief can see.
Settings broadcast_settings(const Cluster& cluster, const Settings& settings);

// For a command that would only do the same work once in each worker.
void refuse_many_workers(std::string_view command, const Launch& launch);

}  // namespace tic
