#pragma once

#include <optional>
#include <string>

namespace tic {

// How Open MPI 5's mpirun has placed a job, in its own words.
struct JobPlacement {
  std::string bind_to;  // "CORE:IF-SUPPORTED"
  std::string map_by;   // "BYCORE:NOOVERSUBSCRIBE"
};

// Asks the launcher through PMIx. Nothing if that fails. Call it after MPI has started, or in a
// process that will not start MPI.
std::optional<JobPlacement> ask_for_job_placement();

}  // namespace tic
