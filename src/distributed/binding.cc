#include "distributed/binding.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

#include "base/log.h"
#include "base/process/activity.h"
#include "base/process/affinity.h"
#include "base/process/watchdog.h"
#include "base/text.h"

namespace tic {
namespace {

// Open MPI 4 sets these for --bind-to, --cpu-set, --cpu-list, --cpus-per-proc and --rankfile. With
// Open MPI 5 only a user does.
constexpr const char* kSignsOfChosenBinding[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                                 "OMPI_MCA_hwloc_base_cpu_set",
                                                 "OMPI_MCA_hwloc_base_cpu_list",
                                                 "OMPI_MCA_rmaps_base_cpus_per_rank",
                                                 "OMPI_MCA_orte_rankfile",
                                                 "OMPI_MCA_rmaps_rank_file_path",
                                                 "PRTE_MCA_hwloc_default_cpu_list"};

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

bool environment_chooses_binding() {
  // --map-by slot:PE=8 gives each process eight cores.
  const char* mapping = std::getenv("OMPI_MCA_rmaps_base_mapping_policy");
  const bool counts_cores =
      mapping != nullptr && to_lower(mapping).find("pe=") != std::string::npos;
  return counts_cores || std::ranges::any_of(kSignsOfChosenBinding, is_set);
}

bool has_default_binding(double stall_timeout_secs) {
  if (environment_chooses_binding()) return false;
  if (is_set("OMPI_MCA_orte_bound_at_launch")) return true;
  if (!is_set("PRTE_LAUNCHED")) return false;

  // Open MPI 5 leaves no trace of its options in the environment.
  const Watchdog watchdog(stall_timeout_secs);
  const Activity activity("asking mpirun how it has bound this worker");
  const std::optional<JobPlacement> placement = ask_for_job_placement();
  const int hardware_threads = Affinity::of_this_thread().count();
  if (placement) return is_default_binding(*placement, hardware_threads, threads_per_core());
  log_warning(
      "PMIx does not say how mpirun has bound this worker, so it stays on {}. Give mpirun "
      "--bind-to none to use all",
      count_of(hardware_threads, "core"));
  return false;
}

}  // namespace

void undo_default_binding(double stall_timeout_secs) {
  if (has_default_binding(stall_timeout_secs)) unbind_all_threads();
}

bool is_default_binding(const JobPlacement& placement, int hardware_threads, int threads_per_core) {
  const auto& [bind_to, map_by] = placement;
  // Only a binding that mpirun has chosen itself is optional.
  if (bind_to.find("IF-SUPPORTED") == std::string::npos) return false;
  // These are --cpu-set and --rankfile.
  if (map_by.starts_with("PE-LIST") || map_by.starts_with("BYUSER")) return false;
  // PE=n shows only in a binding that is wider than its unit.
  if (bind_to.starts_with("HWTHREAD")) return hardware_threads == 1;
  return !bind_to.starts_with("CORE") || hardware_threads <= threads_per_core;
}

}  // namespace tic
