#pragma once

#include <cstddef>
#include <memory>

#include "backends/cuda/watched_stream.h"
#include "base/tensor.h"

namespace tic::cuda {

Buffer allocate_on(const std::shared_ptr<WatchedStream>& stream, size_t bytes);  // Zeroed.
// On the host, for any GPU to copy from or to.
Buffer allocate_pinned(const std::shared_ptr<WatchedStream>& stream, size_t bytes);

}  // namespace tic::cuda
