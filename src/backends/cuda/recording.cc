#include "backends/cuda/recording.h"

#include <utility>

#include "backends/cuda/errors.h"

namespace tic::cuda {
namespace {

constexpr const char* kName = "a CUDA graph";

}  // namespace

Recording::Recording(std::shared_ptr<WatchedStream> stream, std::function<void()> work)
    : stream_(std::move(stream)), work_(std::move(work)) {}

void Recording::operator()() {
  if (!std::exchange(has_run_, true)) return work_();
  if (!graph_) instantiate();
  stream_->submit(kName, [&] { check(cudaGraphLaunch(graph_.get(), stream_->handle())); });
}

void Recording::instantiate() {
  const std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> captured(stream_->capture(work_),
                                                                           cudaGraphDestroy);
  stream_->attempt(kName, [&] {
    cudaGraphExec_t made = nullptr;
    check(cudaGraphInstantiateWithFlags(&made, captured.get(), /*flags=*/0));
    graph_ = own(stream_, made, cudaGraphExecDestroy);
  });
}

}  // namespace tic::cuda
