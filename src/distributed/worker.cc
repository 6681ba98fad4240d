#include "distributed/worker.h"

#include <exception>

#include "base/as_error.h"
#include "base/log_signature.h"
#include "base/process/signals.h"
#include "base/process/watchdog.h"
#include "distributed/binding.h"
#include "distributed/host_share.h"
#include "distributed/mpi_thread.h"

namespace tic {

void run_as_worker(double stall_timeout_secs, const std::function<void(const Cluster&)>& work) {
  const Launch launch = find_launch();
  if (launch.workers == 1) {
    undo_default_binding(stall_timeout_secs);
    return work(Cluster());
  }

  sign_log({.name = fmt::format("worker {}", launch.rank), .only_problems = launch.rank != 0});
  MpiThread mpi_thread(launch, stall_timeout_secs);
  const Cluster cluster(mpi_thread, launch.rank);
  sign_log({.name = cluster.name_of(launch.rank), .only_problems = launch.rank != 0});
  // If a worker merely exits, Open MPI 5 has its peers abort the job with a status of its own.
  const Watchdog::Ending ending(
      [&] { mpi_thread.end_job(Error(ExitStatus::kStalled, "its stall ends the job")); });
  undo_default_binding(stall_timeout_secs);
  share_memory(cluster);

  // The barriers keep a worker from exiting while the chief still saves, since a launcher kills all
  // workers once one exits with a nonzero status.
  try {
    work(cluster);
    cluster.barrier();
  } catch (const StoppedBySignal&) {
    cluster.barrier();
    throw;
  } catch (const std::exception& exception) {
    mpi_thread.end_job(as_error(exception));
  }
}

}  // namespace tic
