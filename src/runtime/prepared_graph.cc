#include "runtime/prepared_graph.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/process/activity.h"
#include "graph/ops/lowered.h"
#include "graph/ops/transfer.h"
#include "graph/passes/fuse.h"
#include "graph/passes/lower.h"

namespace tic {
namespace {

// Nodes overlap only if those between them take less than this share of one stream's arena. That
// bounds the memory that forking costs, and still spans an Inception block.
constexpr size_t kWindowsInArena = 8;

bool has_kernel(const Node& node) { return node.is_computed() && !is_transfer(node.op); }

bool lacks_tensor_cores(const Kernel& kernel) {
  return std::ranges::any_of(kernel.engines, [](const std::shared_ptr<EngineChoice>& engines) {
    return !engines->current().uses_tensor_cores;
  });
}

}  // namespace

Graph fuse_for(const Target& target, const Graph& graph) {
  const IsSupported is_supported = std::bind_front(&Target::supports, &target);
  if (!is_supported(PackWeights{}, {})) return fuse(graph, is_supported);
  return lower(fuse(delay_pools(graph), is_supported));
}

size_t bytes_of_values(const Graph& fused) {
  return plan_memory(fused, std::vector<size_t>(fused.nodes().size())).arena_bytes;
}

PreparedGraph prepare_for(Target& target, Graph fused) {
  target.make_current();
  std::vector<Kernel> kernels;
  std::vector<size_t> scratch_bytes;
  for (const Node& node : fused.nodes()) {
    const Activity activity("preparing", node.op.name());
    kernels.push_back(has_kernel(node) ? target.prepare(node.op, signature_of(fused, node))
                                       : Kernel{});
    scratch_bytes.push_back(kernels.back().scratch_bytes);
  }
  MemoryPlan plan = plan_memory(fused, scratch_bytes);
  StreamPlan streams;
  if (target.forks()) {
    streams = plan_streams(fused, scratch_bytes, plan.arena_bytes / kWindowsInArena);
    plan = plan_memory(fused, scratch_bytes, streams);
  }
  return {std::move(fused), std::move(kernels), std::move(plan), std::move(streams)};
}

Traffic traffic_of(const PreparedGraph& prepared) {
  Traffic traffic;
  for (size_t index = 0; index < prepared.kernels.size(); ++index) {
    const Node& node = prepared.fused.nodes()[index];
    if (!has_kernel(node) || node.op.as<Constant>() != nullptr) continue;
    const Kernel& kernel = prepared.kernels[index];
    traffic.launches += kernel.launches;
    traffic.bytes_moved += kernel.bytes_moved.value_or(signature_of(prepared.fused, node).bytes());
    if (lacks_tensor_cores(kernel)) ++traffic.convolutions_without_tensor_cores;
  }
  return traffic;
}

Signature signature_of(const Graph& graph, const Node& node) {
  return {graph.types(node.inputs), node.outputs};
}

}  // namespace tic
