#include "run/options/replicas.h"

#include "base/error.h"
#include "base/text.h"

namespace tic {

void check_replicas(const ReplicaOptions& options, const Launch& launch) {
  const std::string started =
      launch.launcher.empty()
          ? "no launcher started this, so it is the only worker"
          : fmt::format("{} started {}", launch.launcher, count_of(launch.workers, "worker"));
  if (options.num_ps_tasks != 0) {
    fail_usage(
        "--num_ps_tasks={} asks for parameter servers, but workers here sum their gradients "
        "themselves. Drop the flag, and start only the workers, with mpirun or srun",
        options.num_ps_tasks);
  }
  if (options.worker_replicas.value_or(launch.workers) != launch.workers) {
    fail_usage("--worker_replicas={0}, but {1}. Drop the flag, or start it with: mpirun -np {0}",
               *options.worker_replicas, started);
  }
  if (options.task.value_or(launch.rank) != launch.rank) {
    fail_usage("--task={}, but this is worker {}: {}. Drop the flag, as the launcher numbers them",
               *options.task, launch.rank, started);
  }
  if (options.sync_replicas == false && launch.workers > 1) {
    fail_usage(
        "--sync_replicas=false asks for asynchronous updates, but the {} workers take every step "
        "together. Drop the flag",
        launch.workers);
  }
  // Slim's default is 1, and means nothing without --sync_replicas.
  const int aggregated = options.replicas_to_aggregate.value_or(launch.workers);
  if (aggregated != launch.workers && (aggregated != 1 || options.sync_replicas == true)) {
    fail_usage(
        "--replicas_to_aggregate={}, but {}, and every step averages them all. Use "
        "--replicas_to_aggregate={}",
        aggregated, started, launch.workers);
  }
}

int replicas_in_an_epoch(const ReplicaOptions& options) {
  return options.sync_replicas == true ? options.replicas_to_aggregate.value_or(1) : 1;
}

}  // namespace tic
