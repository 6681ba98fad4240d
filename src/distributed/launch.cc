#include "distributed/launch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#include "base/text.h"

namespace tic {
namespace {

std::optional<int> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return parse_number<int>(text != nullptr ? text : "");
}

std::optional<Launch> read_launch(std::string_view launcher, const char* workers_variable,
                                  const char* rank_variable) {
  const std::optional<int> workers = number_in(workers_variable);
  const std::optional<int> rank = number_in(rank_variable);
  if (rank >= 0 && workers > rank) return Launch{*workers, *rank, launcher};
  return std::nullopt;
}

// A step that is started from such a shell inherits SLURM_PTY_PORT too. But only the task that has
// the terminal leads a session, and only a shell's prompt moves a command out of the task's group.
bool is_typed_in_sruns_shell() {
  if (!number_in("SLURM_PTY_PORT")) return false;
  const std::optional<int> task = number_in("SLURM_TASK_PID");
  return !task || (getsid(*task) == *task && getpgrp() != *task);
}

// sbatch hands on the variables of the step that it is run in. Only the title of the slurmstepd
// that leads the session, such as "slurmstepd: [12.batch]", shows that they are stale.
bool is_in_batch_script() {
  std::string title;
  std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", getsid(0))), title, '\0');
  return title.starts_with("slurmstepd") && title.find(".batch") != std::string::npos;
}

}  // namespace

// The innermost launcher comes first: within a Slurm job, mpirun starts its daemons through srun.
Launch find_launch() {
  if (const auto mpirun = read_launch("mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK")) {
    return *mpirun;
  }
  // SLURM_NTASKS would not do, as every batch script has it, and runs only once.
  const auto srun = read_launch("srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID");
  const bool runs_once = srun && (is_typed_in_sruns_shell() || is_in_batch_script());
  const auto pmi = read_launch("the launcher", "PMI_SIZE", "PMI_RANK");
  const bool is_sruns_pmi = std::getenv("PMI_JOBID") != nullptr;  // As with --mpi=pmi2.
  if (pmi && !(runs_once && is_sruns_pmi)) return *pmi;
  return srun && !runs_once ? *srun : Launch();
}

}  // namespace tic
