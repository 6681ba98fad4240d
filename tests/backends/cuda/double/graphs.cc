// Stream capture. Kernels' arguments were copied at their launches, so a graph keeps the values
// that they had then, as a real one does.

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

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const Lock held = lock();
  check_stream(stream);
  rule(mode == cudaStreamCaptureModeThreadLocal, "a capture is not spoilt by other threads");
  rule(!stream->capture && capturing_stream() == nullptr, "captures do not nest");
  if (const cudaError_t status = status_of(stream->gpu); status != cudaSuccess) return status;
  stream->capture = {.gpu = stream->gpu};
  capturing_stream() = stream;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const Lock held = lock();
  rule(std::exchange(capturing_stream(), nullptr) == stream, "a capture ends on its own thread");
  *graph = new CUgraph_st(*std::exchange(stream->capture, std::nullopt));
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
  note(stream, "graph", executable->names);
  stream->micros += executable->micros;
  enqueue_waiting(stream, [executable, done = size_t{0}]() mutable {
    const auto run_next = [&] {
      executable->work[done++]();
      return true;
    };
    while (done < executable->work.size()) {
      if (!try_on(executable->gpu, run_next)) return false;
    }
    return true;
  });
  return status_of(stream->gpu);
}
