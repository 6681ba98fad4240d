#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "distributed/cluster.h"
#include "runtime/clone_site.h"
#include "runtime/gpu_platform.h"

namespace tic {

// NCCL reads its settings once in a process. The catcher must run the command again in a new one,
// with the environment as it is now.
struct RestartNeeded : std::exception {
  const char* what() const noexcept override { return "the program must be started again"; }
};

struct LinkReport {
  std::optional<Problem> problem;
  bool may_work_without_peer_to_peer = false;
  double bytes_per_sec = 0;
};

// Gives the sites of all workers, two or more, their NCCL communicators, and tests them with an
// all-reduce of known values. After a problem on any worker, no site has a communicator.
LinkReport try_gpu_links(const GpuPlatform& platform, std::vector<CloneSite>& sites,
                         double stall_timeout_secs, const Cluster& cluster = Cluster());

// Gives the sites the fastest communicators that work: NCCL, then NCCL without peer-to-peer, for
// which a lone worker throws RestartNeeded, then the host's memory.
void link_gpus(const GpuPlatform& platform, std::vector<CloneSite>& sites,
               double stall_timeout_secs, const Cluster& cluster);

// Gives a split clone's GPUs peer-to-peer routes, if known values arrive intact over them.
void connect_gpus_of_clone(const GpuPlatform& platform, CloneSite& site);

}  // namespace tic
