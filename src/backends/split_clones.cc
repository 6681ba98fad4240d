#include "backends/split_clones.h"

#include <utility>

#include "backends/gpu_links.h"
#include "backends/selftest/route_check.h"
#include "base/log.h"
#include "runtime/failure.h"

namespace tic {

std::vector<CloneSite> form_clones(std::vector<CloneSite> devices, int devices_per_clone,
                                   const std::function<void(std::vector<CloneSite>&)>& link) {
  std::vector<CloneSite> clones;
  for (int place = 0; place < devices_per_clone; ++place) {
    std::vector<CloneSite> alike;
    for (size_t k = place; k < devices.size(); k += devices_per_clone)
      alike.push_back(std::move(devices[k]));
    link(alike);
    if (place == 0) {
      clones = std::move(alike);
      continue;
    }
    for (size_t k = 0; k < clones.size(); ++k) clones[k].others.push_back(std::move(alike[k]));
  }
  return clones;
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
