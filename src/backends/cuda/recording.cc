#include "backends/cuda/recording.h"

#include <utility>

namespace tic::cuda {

Recording::Recording(std::shared_ptr<WatchedStream> stream, std::function<void()> work)
    : stream_(std::move(stream)), work_(std::move(work)) {}

void Recording::operator()() {
  if (!std::exchange(has_run_, true)) return work_();
  if (!graph_) graph_ = own(stream_, stream_->capture(work_), cudaGraphExecDestroy);
  stream_->launch(graph_.get());
}

}  // namespace tic::cuda
