#include "distributed/host_share.h"

#include <algorithm>
#include <vector>

#include "base/process/affinity.h"
#include "base/process/machine.h"
#include "distributed/collectives.h"

namespace tic {

int share_of_cores(const Cluster& cluster) {
  const Affinity own = Affinity::of_this_thread();
  const std::vector<Affinity> all = concatenate_over_workers(cluster, std::vector{own});
  const auto sharers = std::ranges::count_if(cluster.ranks_on_this_host(), [&](int rank) {
    return rank == cluster.rank() || all[rank].overlaps(own);
  });
  return std::max(available_cores() / static_cast<int>(sharers), 1);
}

void share_memory(const Cluster& cluster) {
  share_memory_among(static_cast<int>(cluster.ranks_on_this_host().size()));
  cluster.barrier();  // None takes its share before all have measured theirs.
}

}  // namespace tic
