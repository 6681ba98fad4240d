#include "backends/gpu_links.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <utility>

#include "backends/selftest/link_check.h"
#include "base/log.h"
#include "distributed/collectives.h"
#include "distributed/staged_communicator.h"
#include "runtime/failure.h"

namespace tic {
namespace {

constexpr const char* kDisablePeerToPeer = "NCCL_P2P_DISABLE";

// Working links are up within seconds, so the check need not wait for a long stall timeout.
constexpr double kLinkTimeoutSecs = 60;

const char* nccl_cure(const Cluster& cluster) {
  if (cluster.size() == 1) {
    return "Give /dev/shm 1 GiB (Docker: --shm-size=1g), try NCCL_SOCKET_IFNAME=lo, and set "
           "NCCL_DEBUG=WARN to see more";
  }
  return "Name the network between the machines, as in NCCL_SOCKET_IFNAME=eth0, give /dev/shm 1 "
         "GiB, and set NCCL_DEBUG=WARN to see more";
}

bool is_peer_to_peer_disabled() {
  const char* disabled = std::getenv(kDisablePeerToPeer);
  return disabled != nullptr && std::string_view(disabled) == "1";
}

bool uses_peer_to_peer(const GpuPlatform& platform) {
  if (is_peer_to_peer_disabled()) return false;
  return std::ranges::any_of(platform.visible_gpus(),
                             [](const GpuInfo& gpu) { return !gpu.peers.empty(); });
}

// Broken peer-to-peer hangs, or gives wrong sums. An error of NCCL's own has other causes, and can
// come as late as the first all-reduce, which is when NCCL connects.
LinkReport diagnose(const Error& error, bool with_peers, const Cluster& cluster) {
  const bool is_nccls_error = dynamic_cast<const DeviceFailure*>(&error) != nullptr &&
                              error.status() != ExitStatus::kStalled;
  if (with_peers && !is_nccls_error) {
    return {Problem{fmt::format("peer-to-peer between the GPUs is broken ({})", error.what()),
                    "Switch off IOMMU and ACS in the BIOS, or set NCCL_P2P_DISABLE=1"},
            true};
  }
  return {
      Problem{fmt::format("NCCL fails {} ({})",
                          with_peers ? "to connect" : "even without peer-to-peer", error.what()),
              nccl_cure(cluster)},
      with_peers};
}

Problem did_not_start(const Error& error, const Cluster& cluster) {
  return {fmt::format("NCCL did not start ({})", error.what()), nccl_cure(cluster)};
}

LinkReport connect_and_check(const GpuPlatform& platform, std::vector<CloneSite>& sites,
                             const Cluster& cluster) {
  LinkPlace place{.worker = cluster.rank(), .workers = cluster.size()};
  LinkReport without_id;
  try {
    if (cluster.is_chief()) place.id = platform.new_link_id();
  } catch (const Error& error) {
    without_id.problem = did_not_start(error, cluster);
  }
  broadcast_from_chief(cluster, place.id);
  if (place.id.empty()) return without_id;

  try {
    assign_communicators(platform.link(devices_of(sites), place), sites);
  } catch (const Error& error) {
    return {did_not_start(error, cluster)};
  }
  try {
    return {.bytes_per_sec = check_links(sites)};
  } catch (const Error& error) {
    return diagnose(error, uses_peer_to_peer(platform), cluster);
  }
}

// The problem of the lowest rank that has one, so that all workers take the same fallback.
std::optional<Problem> first_problem(const Cluster& cluster, const std::optional<Problem>& own) {
  if (cluster.size() == 1) return own;
  const std::vector<std::string> causes = cluster.all_gather(own ? own->cause : "");
  const std::vector<std::string> cures = cluster.all_gather(own ? own->cure : "");
  for (int rank = 0; rank < cluster.size(); ++rank) {
    if (causes[rank].empty()) continue;
    return Problem{fmt::format("on {} {}", cluster.name_of(rank), causes[rank]), cures[rank]};
  }
  return std::nullopt;
}

// Sends known values, few and many, and fails unless they arrive intact.
void check_route(const MakeRoute& make_route, Device& from, Device& to) {
  for (const int64_t count : {7, 1 << 20}) {
    const Tensor sent = Tensor::zeros({DType::kInt32, {count}});
    std::iota(sent.values<int32_t>().begin(), sent.values<int32_t>().end(), 1);
    const Tensor source = copy_to(from, sent);
    const Tensor target(sent.type(), to.allocate(sent.type().bytes()));
    const std::unique_ptr<Route> route = make_route(from, to, sent.type());
    route->send(source);
    route->receive(target);
    if (!std::ranges::equal(copy_from(to, target).values<int32_t>(), sent.values<int32_t>())) {
      fail("{} got wrong values from {}", to.description(), from.description());
    }
  }
}

}  // namespace

LinkReport try_gpu_links(const GpuPlatform& platform, std::vector<CloneSite>& sites,
                         double stall_timeout_secs, const Cluster& cluster) {
  for (CloneSite& site : sites) {
    site.device->set_stall_timeout(std::min(stall_timeout_secs, kLinkTimeoutSecs));
  }
  LinkReport report = connect_and_check(platform, sites, cluster);
  report.problem = first_problem(cluster, report.problem);
  for (CloneSite& site : sites) {
    if (report.problem) site.communicator.reset();
    site.device->set_stall_timeout(stall_timeout_secs);
  }
  return report;
}

void link_gpus(const GpuPlatform& platform, std::vector<CloneSite>& sites,
               double stall_timeout_secs, const Cluster& cluster) {
  const auto link_through_host = [&] {
    assign_communicators(make_staged_communicators(devices_of(sites), cluster), sites);
  };
  if (sites.size() == 1 && cluster.size() == 1) return link_through_host();

  const LinkReport report = try_gpu_links(platform, sites, stall_timeout_secs, cluster);
  if (!report.problem) return;
  const auto& [cause, cure] = *report.problem;
  // MPI lets no worker join twice.
  if (report.may_work_without_peer_to_peer && cluster.size() == 1) {
    log_warning("Starting again with {}=1, as {}. {}", kDisablePeerToPeer, cause, cure);
    setenv(kDisablePeerToPeer, "1", /*replace=*/1);
    throw RestartNeeded();
  }
  if (cluster.is_chief()) {
    log_warning("Summing gradients in host memory, which is slower, as {}. {}", cause, cure);
  }
  link_through_host();
  check_links(sites);
}

void connect_gpus_of_clone(const GpuPlatform& platform, CloneSite& site) {
  if (is_peer_to_peer_disabled()) return;
  const MakeRoute direct = [&platform](Device& from, Device& to, const TensorType& type) {
    return platform.route(from, to, type);
  };
  const auto devices = static_cast<int>(1 + site.others.size());
  try {
    for (int from = 0; from < devices; ++from) {
      for (int to = 0; to < devices; ++to) {
        if (from != to) check_route(direct, *site.part(from).device, *site.part(to).device);
      }
    }
    site.make_route = direct;
  } catch (const DeviceFailure& failure) {
    throw DeviceFailure(
        failure.status(),
        fmt::format("{}. If peer-to-peer between the GPUs is broken, set NCCL_P2P_DISABLE=1",
                    failure.what()));
  } catch (const Error& error) {
    log_warning(
        "Sending values through host memory, which is slower, as peer-to-peer is broken ({}). "
        "Switch off IOMMU and ACS in the BIOS",
        error.what());
  }
}

}  // namespace tic
