#include "runtime/memory_fit.h"

#include <cstdint>
#include <string>
#include <utility>

#include "base/process/machine.h"
#include "base/text.h"
#include "runtime/prepared_graph.h"

namespace tic {
namespace {

// The memory that a clone can have, on the device with the least free.
struct Budget {
  Device* device = nullptr;
  FreeMemory free{.bytes = SIZE_MAX};
  size_t sharers = 1;
};

Budget smallest_budget(const std::vector<Device*>& devices) {
  Budget budget;
  for (Device* device : devices) {
    device->make_current();
    const FreeMemory free = device->free_memory();
    if (free.bytes <= budget.free.bytes) budget = {device, free, free.is_ram ? devices.size() : 1};
  }
  return budget;
}

Workload fused_for(const Target& target, Workload workload) {
  for (Graph& graph : workload.graphs) graph = fuse_for(target, graph);
  return workload;
}

size_t bytes_without_scratch(const Workload& fused) {
  size_t bytes = fused.variable_bytes;
  for (const Graph& graph : fused.graphs) bytes += bytes_of_values(graph);
  return bytes;
}

struct Requirement {
  size_t bytes = 0;  // Of the budget.
  std::vector<PreparedGraph> graphs;
};

// Kernels are prepared only if the values alone fit, since libraries refuse absurd sizes in ways of
// their own.
Requirement requirement_of(Workload workload, Device& device, const Budget& budget) {
  Workload fused = fused_for(device, std::move(workload));
  const size_t other_bytes = budget.free.is_ram ? fused.host_bytes : fused.upload_bytes;
  const size_t min_bytes = (bytes_without_scratch(fused) + other_bytes) * budget.sharers;
  if (min_bytes > budget.free.bytes) return {min_bytes};

  size_t bytes = fused.variable_bytes + other_bytes;
  std::vector<PreparedGraph> graphs;
  for (Graph& graph : fused.graphs) {
    graphs.push_back(prepare_for(device, std::move(graph)));
    bytes += graphs.back().plan.arena_bytes;
  }
  return {bytes * budget.sharers, std::move(graphs)};
}

int largest_batch(const WorkloadOfBatch& workload, int too_large, Device& device, Budget budget) {
  // Free RAM drifts, and the answer should still hold when it is tried.
  if (budget.free.is_ram) budget.free.bytes -= budget.free.bytes / 50;
  const auto fits = [&](int batch_size) {
    try {
      return requirement_of(workload(batch_size), device, budget).bytes <= budget.free.bytes;
    } catch (const Error&) {
      return false;  // A library has no kernel for tensors so large.
    }
  };
  int largest = 0;
  while (too_large - largest > 1) {
    const int middle = largest + (too_large - largest) / 2;
    (fits(middle) ? largest : too_large) = middle;
  }
  return largest;
}

}  // namespace

size_t planned_bytes(const Workload& workload, const Target& target) {
  return bytes_without_scratch(fused_for(target, workload));
}

std::vector<PreparedGraph> prepare_if_it_fits(const WorkloadOfBatch& workload, int batch_size,
                                              const std::vector<Device*>& devices) {
  const Budget budget = smallest_budget(devices);
  Device& first = *devices.front();
  Requirement required = requirement_of(workload(batch_size), first, budget);
  if (required.bytes <= budget.free.bytes) return std::move(required.graphs);

  std::string place = budget.free.is_ram ? "in RAM" : "on " + budget.device->description();
  if (budget.sharers > 1) place += fmt::format(" for {} clones", budget.sharers);
  const int largest = largest_batch(workload, batch_size, first, budget);
  const std::string cure =
      largest > 0 ? fmt::format("The largest that fits is --batch_size={}", largest)
                  : "Not even one example fits: choose a smaller model or image size, or stop "
                    "what else uses that memory";
  const std::string for_whom =
      budget.free.is_ram && memory_sharers() > 1
          ? fmt::format(" for each of the {} workers on this machine", memory_sharers())
          : "";
  throw DoesNotFit(fmt::format("at --batch_size={} the model needs {} {}, and {} are free{}. {}",
                               batch_size, format_bytes(required.bytes), place,
                               format_bytes(budget.free.bytes), for_whom, cure));
}

}  // namespace tic
