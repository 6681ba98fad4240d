#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/passes/plan_streams.h"
#include "runtime/streams.h"

namespace tic {

// Where one launch of a program goes, and what it waits for.
struct StreamOrder {
  struct Wait {
    int64_t launch;
    int event;
  };

  int stream = 0;
  std::vector<Wait> waits{};
  std::optional<int> event{};  // To record after it, if any launch waits for it.
};

// Spreads some consecutive launches over the streams. They start after the main stream's earlier
// work, and once joined they end before its later work. So a CUDA graph can hold them.
class StreamFork {
 public:
  static constexpr int kOwnEvents = 1;  // The launches' events come after them.

  StreamFork(Streams& streams, int64_t first_launch);
  ~StreamFork() { streams_.select(0); }
  StreamFork(const StreamFork&) = delete;
  StreamFork& operator=(const StreamFork&) = delete;

  void before(const StreamOrder& launch);
  void after(const StreamOrder& launch);
  void join();

 private:
  Streams& streams_;
  int64_t first_launch_;
  std::array<bool, kStreams> is_forked_{};
};

}  // namespace tic
