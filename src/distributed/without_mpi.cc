#include "base/error.h"
#include "distributed/transport.h"

namespace tic {

std::unique_ptr<Transport> open_mpi(const Launch& launch) {
  fail(
      "{0} started {1} workers, but this build has no MPI, so they would be {1} separate jobs. "
      "Install libopenmpi-dev and build again, or start one worker",
      launch.launcher, launch.workers);
}

}  // namespace tic
