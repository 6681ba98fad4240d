#include "runtime/memory_fit.h"

#include <cstdint>
#include <string>
#include <utility>

#include "base/text.h"
#include "runtime/prepared_graph.h"

namespace tic {
namespace {

// The memory that the clone with the least of it can have.
struct Room {
  Device* device = nullptr;
  FreeMemory free{.bytes = SIZE_MAX};
  size_t sharers = 1;
};

Room tightest_room(const std::vector<Device*>& devices) {
  Room room;
  for (Device* device : devices) {
    device->make_current();
    const FreeMemory free = device->free_memory();
    if (free.bytes <= room.free.bytes) room = {device, free, free.is_ram ? devices.size() : 1};
  }
  return room;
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

struct Need {
  size_t bytes = 0;  // Of the room.
  std::vector<PreparedGraph> graphs;
};

// Kernels are prepared only if the values alone fit, since libraries refuse absurd sizes in ways of
// their own.
Need need_of(Workload workload, Device& device, const Room& room) {
  Workload fused = fused_for(device, std::move(workload));
  const size_t besides = room.free.is_ram ? fused.host_bytes : fused.upload_bytes;
  const size_t at_least = (bytes_without_scratch(fused) + besides) * room.sharers;
  if (at_least > room.free.bytes) return {at_least};

  size_t bytes = fused.variable_bytes + besides;
  std::vector<PreparedGraph> graphs;
  for (Graph& graph : fused.graphs) {
    graphs.push_back(prepare_for(device, std::move(graph)));
    bytes += graphs.back().plan.arena_bytes;
  }
  return {bytes * room.sharers, std::move(graphs)};
}

int largest_batch(const WorkloadOfBatch& workload, int too_large, Device& device, Room room) {
  // Free RAM drifts, and the answer should still hold when it is tried.
  if (room.free.is_ram) room.free.bytes -= room.free.bytes / 50;
  const auto fits = [&](int batch_size) {
    try {
      return need_of(workload(batch_size), device, room).bytes <= room.free.bytes;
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
  const Room room = tightest_room(devices);
  Device& first = *devices.front();
  Need need = need_of(workload(batch_size), first, room);
  if (need.bytes <= room.free.bytes) return std::move(need.graphs);

  std::string place = room.free.is_ram ? "in RAM" : "on " + room.device->description();
  if (room.sharers > 1) place += fmt::format(" for {} clones", room.sharers);
  const int largest = largest_batch(workload, batch_size, first, room);
  const std::string cure =
      largest > 0 ? fmt::format("The largest that fits is --batch_size={}", largest)
                  : "Not even one example fits: choose a smaller model or image size, or stop "
                    "what else uses that memory";
  throw DoesNotFit(fmt::format("at --batch_size={} the model needs {} {}, and {} are free. {}",
                               batch_size, format_bytes(need.bytes), place,
                               format_bytes(room.free.bytes), cure));
}

}  // namespace tic
