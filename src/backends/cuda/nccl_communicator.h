#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/cuda/watched_stream.h"
#include "runtime/gpu_platform.h"

namespace tic::cuda {

std::string new_nccl_id();

// One for each stream's GPU, in that order.
std::vector<std::unique_ptr<Communicator>> make_nccl_communicators(
    const std::vector<std::shared_ptr<WatchedStream>>& streams, const LinkPlace& place);

}  // namespace tic::cuda
