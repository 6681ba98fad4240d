#include "run/options/worker_flags.h"

#include "base/error.h"
#include "base/text.h"
#include "distributed/collectives.h"

namespace tic {
namespace {

// flags.txt is to hold for any number of workers, so it says nothing of them.
Binding unrecorded(Binding binding) {
  binding.get = nullptr;
  return binding;
}

// Recorded only where the value changes the learning rate's schedule.
Binding recorded_if_aggregating(Binding binding, const ReplicaOptions& options) {
  binding.get = [get = binding.get, &options] {
    return replicas_in_an_epoch(options) > 1 ? get() : std::nullopt;
  };
  return binding;
}

// Of "grpc://node-a:2222".
std::string host_in(std::string_view address) {
  if (const size_t scheme = address.find("://"); scheme != std::string_view::npos) {
    address.remove_prefix(scheme + 3);
  }
  return std::string(address.substr(0, address.rfind(':')));
}

std::string mpirun_line(std::string_view command, const Settings& given) {
  const int workers = parse_number<int>(trim(given.value_of("worker_replicas"))).value_or(1);
  std::string hosts = host_in(trim(given.value_of("master")));
  if (workers > 1) hosts += workers == 2 ? ",HOST_2" : fmt::format(",...,HOST_{}", workers);

  std::string line = fmt::format("mpirun -np {} --host {} train_image_classifier {}", workers,
                                 shell_quoted(hosts), command);
  for (const auto& [name, value, origin, source] : given) {
    if (source == Source::kRecipe) continue;
    if (name == "master" || name == "task" || name == "worker_replicas" || name == "num_ps_tasks") {
      continue;
    }
    line += fmt::format(" --{}={}", name, shell_quoted(value));
  }
  return line;
}

}  // namespace

void check_replicas(const ReplicaOptions& options, const Launch& launch) {
  const std::string started =
      launch.launcher.empty()
          ? "no launcher started this, so it is the only worker"
          : fmt::format("{} started {}", launch.launcher, count_of(launch.workers, "worker"));
  if (options.num_ps_tasks != 0) {
    fail_usage(
        "--num_ps_tasks={} asks for parameter servers, but workers here all-reduce their gradients "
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

std::vector<Flag> replica_flags(ReplicaOptions& o) {
  return {{"worker_replicas", unrecorded(number(o.worker_replicas, kOneOrMore)),
           "Must be the number of workers that mpirun or srun has started. Unset: it is."},
          {"task", unrecorded(number(o.task, kZeroOrMore)),
           "Must be the rank that the launcher has given this worker. Unset: it is."},
          {"num_ps_tasks", unrecorded(number(o.num_ps_tasks, kZeroOrMore)),
           "Must be 0: workers all-reduce their gradients with no parameter server."},
          {"sync_replicas", recorded_if_aggregating(boolean(o.sync_replicas), o),
           "Updates are always synchronous, so several workers refuse false."},
          {"replicas_to_aggregate",
           recorded_if_aggregating(number(o.replicas_to_aggregate, kOneOrMore), o),
           "Must be the number of workers. With --sync_replicas it divides the steps of the "
           "learning rate's epoch, as in Slim."}};
}

Flag master_flag() {
  return {"master", ignored("ADDRESS"), "Must be empty: mpirun or srun starts the workers."};
}

void refuse_master(std::string_view command, const Settings& given) {
  const std::string master(trim(given.value_of("master")));
  if (master.empty()) return;
  fail_usage(
      "--master={} names a TensorFlow server, and this program needs none. Start all workers with "
      "one command, on any one of the machines:\n  {}",
      master, mpirun_line(command, given));
}

Settings broadcast_settings(const Cluster& cluster, const Settings& settings) {
  std::vector<Setting> all(settings.begin(), settings.end());
  size_t count = all.size();
  broadcast_from_chief(cluster, count);
  all.resize(count);
  Settings taken;
  for (Setting& setting : all) {
    for (std::string* text : {&setting.name, &setting.value, &setting.origin}) {
      broadcast_from_chief(cluster, *text);
    }
    broadcast_from_chief(cluster, setting.source);
    taken.add(setting);
  }
  return taken;
}

void refuse_many_workers(std::string_view command, const Launch& launch) {
  if (launch.workers == 1) return;
  fail_usage("{} started {} workers, but only train and eval share their work. Start one for {}",
             launch.launcher, launch.workers, command);
}

}  // namespace tic
