#pragma once

#include <functional>
#include <memory>

#include "backends/cuda/watched_stream.h"

namespace tic::cuda {

// Work that is replayed as a CUDA graph. Its first run is a plain one, in which the libraries load
// their kernels and plans are tried and timed.
class Recording {
 public:
  Recording(std::shared_ptr<WatchedStream> stream, std::function<void()> work);

  void operator()();

 private:
  std::shared_ptr<WatchedStream> stream_;
  std::function<void()> work_;
  bool has_run_ = false;
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace tic::cuda
