#include "tools/benchmark/step_work.h"

#include "graph/ops/convolution.h"
#include "graph/ops/multiply_adds.h"
#include "graph/passes/prune.h"
#include "runtime/prepared_graph.h"
#include "step/clone.h"

namespace tic {
namespace {

void add_work(const Workload& workload, bool on_cpu, Target& target, StepWork& work) {
  work.memory_bytes += workload.variable_bytes + (on_cpu ? 0 : workload.upload_bytes);
  for (const Graph& graph : workload.graphs) {
    const Graph needed = prune(graph);
    for (const Node& node : needed.nodes()) {
      work.multiply_adds += multiply_adds_of(node.op, needed.types(node.inputs), node.outputs);
      if (node.op.is_any_of<Conv, Depthwise, Dense>()) {
        work.convolution_output_bytes += node.outputs[0].bytes();
      }
    }
    const PreparedGraph prepared = prepare_for(target, fuse_for(target, needed));
    const Traffic traffic = traffic_of(prepared);
    work.kernels += traffic.launches;
    work.bytes_moved += traffic.bytes_moved;
    work.convolutions_without_tensor_cores += traffic.convolutions_without_tensor_cores;
    work.memory_bytes += prepared.plan.arena_bytes;
  }
}

}  // namespace

StepWork count_step_work(StepSettings settings, const Subject& subject, Target& target) {
  settings.spec.image_type = image_type_of(target.precision());
  StepWork work;
  for (int part = 0; part < settings.placement.devices; ++part) {
    add_work(clone_workload(settings, subject.clones, part), subject.on_cpu, target, work);
  }
  return work;
}

}  // namespace tic
