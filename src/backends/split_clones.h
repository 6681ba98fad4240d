#pragma once

#include <functional>
#include <vector>

#include "runtime/clone_site.h"
#include "runtime/gpu_platform.h"

namespace tic {

// Gives each clone so many neighbours among the devices. `link` gives communicators to the devices
// that have the same place in their clones, and is called for each place.
std::vector<CloneSite> form_clones(std::vector<CloneSite> devices, int devices_per_clone,
                                   const std::function<void(std::vector<CloneSite>&)>& link);

// Lets a clone's GPUs send straight to each other, if known values arrive whole that way.
void connect_gpus_of_clone(const GpuPlatform& platform, CloneSite& site);

}  // namespace tic
