#pragma once

#include <nccl.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/cuda/watched_stream.h"
#include "runtime/gpu_platform.h"

namespace tic::cuda {

// The NCCL ranks of this process, a GPU each. NCCL runs in its non-blocking mode, the only one that
// can be aborted safely. Each rank needs a thread of its own.
class NcclGroup : public Peers {
 public:
  using Collective = std::function<ncclResult_t(ncclComm_t, cudaStream_t)>;

  explicit NcclGroup(const std::vector<std::shared_ptr<WatchedStream>>& streams);
  ~NcclGroup() override;
  NcclGroup(const NcclGroup&) = delete;
  NcclGroup& operator=(const NcclGroup&) = delete;

  int size() const { return static_cast<int>(ranks_.size()); }

  static std::string new_id();

  // Starts every rank, each on a new thread, and returns once other workers' ranks have joined too.
  void connect(const LinkPlace& place);
  // Returns once every rank has queued the collective, which runs after the earlier kernels and
  // overlaps later ones. `finish` makes later kernels wait for the rank's collectives.
  void submit(int rank, const char* name, const Collective& collective);
  void finish(int rank);
  void abort() { aborted_ = true; }

  void check(int gpu) const override;
  void check_all() const override;
  std::string describe_stall() const override;

 private:
  // More than the number of collectives that the host can be ahead.
  static constexpr int kEventRingSize = 64;

  struct Rank {
    std::shared_ptr<WatchedStream> stream;
    cudaStream_t side_stream = nullptr;
    ncclComm_t comm = nullptr;
    std::atomic<int64_t> barriers = 0;
    int64_t collectives = 0;
    // Recorded just before each of the latest collectives, and after the last.
    std::array<cudaEvent_t, kEventRingSize> arrivals{};
    cudaEvent_t done = nullptr;
  };

  ncclResult_t state_of(const Rank& rank) const;
  void await_call(const Rank& rank, const char* name, ncclResult_t status) const;
  void barrier(Rank& rank, const char* name);
  std::string names_of(const std::function<bool(const Rank&)>& is_chosen) const;

  std::vector<Rank> ranks_;
  std::atomic<bool> aborted_ = false;
};

}  // namespace tic::cuda
