#include "tools/benchmark/step_work.h"

#include "graph/ops/convolution.h"
#include "graph/passes/prune.h"
#include "runtime/prepared_graph.h"
#include "step/clone.h"

namespace tic {
namespace {

template <typename... Ops>
bool is_one_of(const Op& op) {
  return ((op.as<Ops>() != nullptr) || ...);
}

// In each direction, each weight meets each pixel of the layer's output once.
int64_t products(const TensorType& weights, const TensorType& layer_output) {
  return weights.elements() * (layer_output.elements() / layer_output.shape.back());
}

int64_t multiply_adds_of(const Op& op, const Types& in, const Types& out) {
  if (is_one_of<Conv, Depthwise, Dense>(op)) return products(in[1], out[0]);
  if (is_one_of<ConvInputGrad, DenseInputGrad>(op)) return products(in[1], in[0]);
  if (is_one_of<ConvWeightGrad, DenseWeightGrad>(op)) return products(out[0], in[0]);
  if (is_one_of<DepthwiseGrad>(op)) return 2 * products(in[2], in[0]);
  return 0;
}

void add_work(const Workload& workload, bool on_cpu, Target& target, StepWork& work) {
  work.memory_bytes += workload.variable_bytes + (on_cpu ? 0 : workload.upload_bytes);
  for (const Graph& graph : workload.graphs) {
    const Graph needed = prune(graph);
    for (const Node& node : needed.nodes()) {
      work.multiply_adds += multiply_adds_of(node.op, needed.input_types(node), node.outputs);
      if (is_one_of<Conv, Depthwise, Dense>(node.op)) {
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
