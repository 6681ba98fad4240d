#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "distributed/cluster.h"
#include "runtime/clone_site.h"
#include "runtime/gpu_platform.h"

namespace tic {

struct DeviceOptions {
  int clones = 1;  // In each worker.
  int devices_per_clone = 1;
  int workers = 1;                     // Not a flag: the launcher decides.
  std::optional<bool> clone_on_cpu;    // Unset: a single clone may fall back to the CPU.
  std::optional<int> threads;          // For all clones together.
  std::optional<Precision> precision;  // Unset: the fastest that the devices have.
  // Not flags. Where that is unset, a resumed run goes on as before: on the CPU in any case, and on
  // GPUs if it recorded its precision and they have that.
  std::optional<Precision> earlier_precision;
  bool resumes = false;
  bool deterministic = false;
  bool cuda_graphs = true;
  bool cuda_streams = true;
  std::vector<std::string> excluded_engines;
  double stall_timeout_secs = 300;
  bool log_placement = false;

  int devices() const { return clones * devices_per_clone; }  // In each worker.
};

GpuOptions gpu_options(const DeviceOptions& options);

// The devices and the communicators of each of this worker's clones. Workers on one machine get
// different GPUs. `threads` must be set. May throw RestartNeeded.
std::vector<CloneSite> open_devices(const DeviceOptions& options,
                                    const Cluster& cluster = Cluster());

// The same choice for a command that has no clones.
std::unique_ptr<Device> open_device(const DeviceOptions& options,
                                    const Cluster& cluster = Cluster());

// Makes the lines and logs them, if --log_device_placement asks for them.
void log_placement(const DeviceOptions& options,
                   const std::function<std::vector<std::string>()>& make_lines);

}  // namespace tic
