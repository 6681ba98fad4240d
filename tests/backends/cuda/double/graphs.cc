// Stream capture. Kernels' arguments were copied at their launches, so a graph keeps the values
// that they had then, as a real one does. Its nodes keep no order but that of their edges.

#include <algorithm>
#include <utility>

#include "tests/backends/cuda/double/machine.h"

using namespace cuda_double;

struct CUgraphExec_st : CUgraph_st {};  // NOLINT(readability-identifier-naming): CUDA's own name.

namespace {

// They are listed, so that one that is left behind on purpose is no leak.
std::list<CUgraphExec_st>& executables() {
  static auto* const all = new std::list<CUgraphExec_st>;
  return *all;
}

bool is_joined(const CapturePoint& end) {
  std::set<size_t> awaited = end.after;
  for (const CUgraph_st::Node& node : end.graph->nodes) {
    awaited.insert(node.after.begin(), node.after.end());
  }
  return awaited.size() == end.graph->nodes.size();
}

// Of the nodes that may run, that of the first stream goes first, or with eager=1 that of the last.
// So each stream is run as far ahead of the later ones as it can be, or else as far behind.
std::vector<CUgraph_st::Node> in_running_order(const std::vector<CUgraph_st::Node>& nodes) {
  std::map<int, std::deque<size_t>> queues;
  for (size_t k = 0; k < nodes.size(); ++k) {
    queues[machine().settings.eager != 0 ? -nodes[k].stream : nodes[k].stream].push_back(k);
  }
  std::set<size_t> done;
  const auto may_run = [&](const auto& queue) {
    if (queue.second.empty()) return false;
    const auto is_done = [&](size_t node) { return done.contains(node); };
    return machine().settings.ignores_edges != 0 ||
           std::ranges::all_of(nodes[queue.second.front()].after, is_done);
  };
  std::vector<CUgraph_st::Node> ordered;
  while (ordered.size() < nodes.size()) {
    std::deque<size_t>& queue = std::ranges::find_if(queues, may_run)->second;
    ordered.push_back(nodes[queue.front()]);
    done.insert(queue.front());
    queue.pop_front();
  }
  return ordered;
}

int count_streams(const CUgraph_st& graph) {
  std::set<int> streams;
  for (const CUgraph_st::Node& node : graph.nodes) streams.insert(node.stream);
  return static_cast<int>(streams.size());
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const Lock held = lock();
  check_stream(stream);
  rule(mode == cudaStreamCaptureModeThreadLocal, "a capture is not spoilt by other threads");
  rule(!stream->capture && capturing_stream() == nullptr, "captures do not nest");
  if (const cudaError_t status = status_of(stream->gpu); status != cudaSuccess) return status;
  stream->capture = {std::make_shared<CUgraph_st>(CUgraph_st{.gpu = stream->gpu})};
  capturing_stream() = stream;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const Lock held = lock();
  rule(std::exchange(capturing_stream(), nullptr) == stream,
       "a capture ends on its own thread and stream");
  const CapturePoint end = *stream->capture;
  for (CUstream_st& forked : machine().gpus[stream->gpu].streams) {
    if (forked.capture && forked.capture->graph == end.graph) forked.capture.reset();
  }
  *graph = nullptr;
  if (!is_joined(end)) return cudaErrorStreamCaptureUnjoined;
  *graph = new CUgraph_st(*end.graph);
  // One that only times a convolution has none of our kernels.
  if (std::ranges::count((*graph)->names, "kernel") > 0) {
    machine().gpus[stream->gpu].has_captured_a_step = true;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  const Lock held = lock();
  check_may_allocate();
  *executable = &executables().emplace_back(CUgraphExec_st{*graph});
  (*executable)->nodes = in_running_order(graph->nodes);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  const Lock held = lock();
  check_idle(executable->gpu);
  executables().remove_if([&](const CUgraphExec_st& other) { return &other == executable; });
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const Lock held = lock();
  check_stream(stream);
  rule(executable->gpu == stream->gpu, "a graph runs on the device it was captured on");
  note(stream,
       {.what = "graph", .recorded = executable->names, .streams = count_streams(*executable)});
  stream->micros += executable->micros;
  enqueue_waiting(stream, [executable, done = size_t{0}]() mutable {
    const auto run_next = [&] {
      executable->nodes[done++].work();
      return true;
    };
    while (done < executable->nodes.size()) {
      if (!try_on(executable->gpu, run_next)) return false;
    }
    return true;
  });
  return status_of(stream->gpu);
}
