#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "runtime/communicator.h"
#include "runtime/device.h"
#include "runtime/route.h"

namespace tic {

// The device that one clone runs on, and its communicator.
struct CloneSite {
  std::unique_ptr<Device> device;
  std::unique_ptr<Communicator> communicator;

  // The other devices of a clone that is split. Each all-reduces with the device of the same index
  // in the other clones.
  std::vector<CloneSite> others{};
  MakeRoute make_route = make_host_route;

  const CloneSite& part(int index) const { return index == 0 ? *this : others.at(index - 1); }
};

inline std::vector<Device*> devices_of(const std::vector<CloneSite>& sites, int part = 0) {
  std::vector<Device*> devices;
  devices.reserve(sites.size());
  for (const CloneSite& site : sites) devices.push_back(site.part(part).device.get());
  return devices;
}

inline void assign_communicators(std::vector<std::unique_ptr<Communicator>> communicators,
                                 std::vector<CloneSite>& sites) {
  for (size_t k = 0; k < sites.size(); ++k) sites[k].communicator = std::move(communicators[k]);
}

}  // namespace tic
