#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "graph/graph.h"
#include "runtime/device.h"

namespace tic {

struct PreparedGraph;

// What one clone holds in memory.
struct Workload {
  std::vector<Graph> graphs;
  size_t variable_bytes = 0;
  // Prefetched batches and a checkpoint's copy. They count if the device's memory is RAM.
  size_t host_bytes = 0;
  size_t upload_bytes = 0;  // Upload buffers. They count if the device is a GPU.
};

// The bytes of the variables and of the graphs' values. Kernels are not prepared, so their scratch
// memory is left out.
size_t planned_bytes(const Workload& workload, const Target& target);

class DoesNotFit : public Error {
 public:
  explicit DoesNotFit(const std::string& message) : Error(ExitStatus::kFailed, message) {}
};

using WorkloadOfBatch = std::function<Workload(int batch_size)>;

// Allocates nothing. Throws DoesNotFit, with the largest batch size that would fit, unless the
// workload fits on each of the devices. Returns its graphs, prepared for the first.
std::vector<PreparedGraph> prepare_if_it_fits(const WorkloadOfBatch& workload, int batch_size,
                                              const std::vector<Device*>& devices);

}  // namespace tic
