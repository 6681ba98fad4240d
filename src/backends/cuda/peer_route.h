#pragma once

#include <memory>

#include "backends/cuda/watched_stream.h"
#include "runtime/route.h"

namespace tic::cuda {

// The sender copies into a buffer on the receiver's GPU. Events order the two, so no host waits.
std::unique_ptr<Route> make_peer_route(std::shared_ptr<WatchedStream> from,
                                       std::shared_ptr<WatchedStream> to, size_t bytes);

}  // namespace tic::cuda
