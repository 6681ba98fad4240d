#include "runtime/stream_fork.h"

#include <utility>

namespace tic {
namespace {

constexpr int kForkOrJoin = 0;

}  // namespace

StreamFork::StreamFork(Streams& streams, int64_t first_launch)
    : streams_(streams), first_launch_(first_launch) {
  streams_.record(kForkOrJoin);
}

void StreamFork::before(const StreamOrder& launch) {
  streams_.select(launch.stream);
  if (launch.stream != 0 && !std::exchange(is_forked_[launch.stream], true)) {
    streams_.wait(kForkOrJoin);
  }
  for (const auto& [earlier, event] : launch.waits) {
    // Launches before the fork are joined already, and a capture may not wait for them.
    if (earlier >= first_launch_) streams_.wait(event);
  }
}

void StreamFork::after(const StreamOrder& launch) {
  if (launch.event) streams_.record(*launch.event);
}

void StreamFork::join() {
  for (int stream = 1; stream < kStreams; ++stream) {
    if (!is_forked_[stream]) continue;
    streams_.select(stream);
    streams_.record(kForkOrJoin);
    streams_.select(0);
    streams_.wait(kForkOrJoin);
  }
}

}  // namespace tic
