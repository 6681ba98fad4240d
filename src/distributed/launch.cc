#include "distributed/launch.h"

#include <cstdlib>
#include <optional>

#include "base/text.h"

namespace tic {
namespace {

struct Launcher {
  std::string_view name;
  const char* workers_variable;
  const char* rank_variable;
};

// The innermost comes first: within a Slurm job, mpirun starts its daemons through srun.
// SLURM_NTASKS would not do, as a batch script has it too, and runs only once.
constexpr Launcher kLaunchers[] = {{"mpirun", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                   {"the launcher", "PMI_SIZE", "PMI_RANK"},
                                   {"srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};

std::optional<int> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return parse_number<int>(text != nullptr ? text : "");
}

}  // namespace

Launch find_launch() {
  for (const Launcher& launcher : kLaunchers) {
    const std::optional<int> workers = number_in(launcher.workers_variable);
    const std::optional<int> rank = number_in(launcher.rank_variable);
    if (rank >= 0 && workers > rank) return {*workers, *rank, launcher.name};
  }
  return {};
}

}  // namespace tic
