#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "graph/graph.h"

namespace tic {

// The main stream, three more for a network's branches, and one for the weights' gradients.
constexpr int kStreams = 5;
constexpr int kWeightGradientStream = kStreams - 1;

// Which nodes may run at the same time. Nodes are started in their order, and each stream runs its
// own in that order. An empty plan has all nodes on the main stream.
struct StreamPlan {
  // For each stream, one of its nodes, or -1. It stands for all before it on that stream too.
  using Clock = std::array<int, kStreams>;

  struct Slot {
    int stream = 0;
    std::vector<int> waits{};  // For these nodes of other streams.
    Clock finished{};          // When the node starts.
    int last_beside = 0;       // The last node that may start before this one has finished.
  };

  std::vector<Slot> slots;  // One for each node.

  // Whether the first has finished before the second starts. Both are nodes that do work.
  bool precedes(int first, int second) const {
    return slots.empty() ? first < second : first <= slots[second].finished[slots[first].stream];
  }
  int last_beside(int node) const { return slots.empty() ? node : slots[node].last_beside; }
};

// For a lowered graph. The plan is empty if it has no convolution. Nodes that may overlap cannot
// share memory, so two never do if those between them take more than `window_bytes`. Whoever runs
// the graph must join the streams at each transfer.
StreamPlan plan_streams(const Graph& graph, const std::vector<size_t>& scratch_bytes,
                        size_t window_bytes);

}  // namespace tic
