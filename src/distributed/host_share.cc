#include "distributed/host_share.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "base/process/machine.h"
#include "base/text.h"

namespace tic {
namespace {

// One cpu_set_t holds 1,024 cores, and the calls fail on a machine that could have more.
constexpr size_t kMaskBytes = 16 * sizeof(cpu_set_t);

// The variables that --bind-to, --cpu-set, --cpu-list, --cpus-per-proc and --rankfile set.
constexpr const char* kSignsOfChosenBinding[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                                 "OMPI_MCA_hwloc_base_cpu_set",
                                                 "OMPI_MCA_hwloc_base_cpu_list",
                                                 "OMPI_MCA_rmaps_base_cpus_per_rank",
                                                 "OMPI_MCA_orte_rankfile",
                                                 "OMPI_MCA_rmaps_rank_file_path"};

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

bool has_default_binding() {
  // --map-by slot:PE=8 gives each process eight cores.
  const char* mapping = std::getenv("OMPI_MCA_rmaps_base_mapping_policy");
  const bool counts_cores =
      mapping != nullptr && to_lower(mapping).find("pe=") != std::string::npos;
  return is_set("OMPI_MCA_orte_bound_at_launch") && !counts_cores &&
         std::ranges::none_of(kSignsOfChosenBinding, is_set);
}

// This process's affinity mask.
std::string own_cores() {
  std::vector<cpu_set_t> mask(kMaskBytes / sizeof(cpu_set_t));
  sched_getaffinity(0, kMaskBytes, mask.data());
  return {reinterpret_cast<const char*>(mask.data()), kMaskBytes};
}

bool overlap(const std::string& cores, const std::string& others) {
  for (size_t i = 0; i < kMaskBytes; ++i) {
    if ((cores[i] & others[i]) != 0) return true;
  }
  return false;
}

}  // namespace

void undo_default_binding() {
  if (!has_default_binding()) return;
  // Linux leaves out the cores that a container or a scheduler withholds.
  std::vector<cpu_set_t> all(kMaskBytes / sizeof(cpu_set_t));
  std::memset(all.data(), 0xFF, kMaskBytes);
  sched_setaffinity(0, kMaskBytes, all.data());
}

int share_of_cores(const Cluster& cluster) {
  const std::vector<std::string> cores = cluster.all_gather(own_cores());
  const auto sharers = std::ranges::count_if(cluster.ranks_on_this_host(), [&](int rank) {
    return rank == cluster.rank() || overlap(cores[rank], cores[cluster.rank()]);
  });
  return std::max(available_cores() / static_cast<int>(sharers), 1);
}

size_t share_of_memory(const Cluster& cluster) {
  return available_memory() / cluster.ranks_on_this_host().size();
}

}  // namespace tic
