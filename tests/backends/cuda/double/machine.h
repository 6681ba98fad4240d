#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "backends/cuda/gpu_specs.h"
#include "tests/backends/cuda/double/double.h"
#include "tests/backends/cuda/double/rule.h"
#include "tests/backends/cuda/double/settings.h"

struct CUgraph_st {  // NOLINT(readability-identifier-naming): CUDA's own name.
  struct Node {
    std::function<void()> work;
    std::set<size_t> after;  // Earlier nodes.
    int stream;              // Among its GPU's, in the order in which they were made.
  };

  int gpu = 0;
  std::vector<std::string> names;
  std::vector<Node> nodes;
  int64_t micros = 0;
};

namespace cuda_double {

// For each stream, how many of its uses of memory are known to come first. See check_use.
using Clock = std::map<cudaStream_t, int64_t>;

// Where a stream or an event stands in a capture.
struct CapturePoint {
  std::shared_ptr<CUgraph_st> graph;
  std::set<size_t> after{};
};

}  // namespace cuda_double

// Work runs only when someone asks whether it is done, so a missing wait gives wrong numbers every
// time.
struct CUstream_st {  // NOLINT(readability-identifier-naming): CUDA's own name.
  int gpu = 0;
  std::deque<std::function<bool()>> queue;  // Each returns false while it is blocked.
  int64_t finished = 0;
  int64_t micros = 0;  // What all the work so far will have taken.
  bool has_nccl_call_in_progress = false;
  std::optional<cuda_double::CapturePoint> capture{};
  cuda_double::Clock clock{};

  int64_t submitted() const { return finished + static_cast<int64_t>(queue.size()); }
};

struct CUevent_st {  // NOLINT(readability-identifier-naming): CUDA's own name.
  int gpu = 0;
  bool is_timed = false;
  cudaStream_t stream = nullptr;
  int64_t position = 0;
  int64_t micros = 0;
  std::optional<cuda_double::CapturePoint> capture{};
  cuda_double::Clock clock{};
};

namespace cuda_double {

using tic::cuda::GpuSpec;

struct Gpu {
  int number = 0;  // As nvidia-smi counts.
  int64_t work_done = 0;
  bool has_captured_a_step = false;
  // What the latest work computed, if that was a convolution. See cudnn_execute.cc.
  std::string latest_convolution;
  int repeats_of_convolution = 0;
  size_t used_bytes = 0;
  std::list<CUstream_st> streams;
  std::set<int> mapped_peers;
  std::map<const void*, int> shared_limits;  // By kernel.
  std::vector<Entry> journal;
};

// A library's use of some memory.
struct Use {
  const std::byte* start;
  size_t bytes;
  bool writes;
  cudaStream_t stream;

  auto operator<=>(const Use&) const = default;
};

struct Allocation {
  static constexpr int kPinned = -1;

  std::shared_ptr<std::byte> memory;
  size_t bytes = 0;
  int gpu = kPinned;
  std::map<Use, int64_t> uses{};  // Each with its stream's clock when it was last made.
};

struct Machine {
  explicit Machine(Settings chosen);

  Settings settings;
  const GpuSpec& card;
  std::vector<Gpu> gpus;  // The visible ones.
  std::list<CUevent_st> events;
  std::map<const std::byte*, Allocation> allocations;
  int unmet_collectives = 0;  // Some ranks have launched them, and some have not.
  int64_t plans = 0;
  std::set<uint64_t> grid_sizes;
};

// Every call into the double holds the lock throughout, as does any use of what follows.
using Lock = std::unique_lock<std::recursive_mutex>;
[[nodiscard]] Lock lock();
Machine& machine();

// Of this thread. As in CUDA, a new thread starts on the first.
int& current_gpu();

// Whether this is the faulty GPU, and its fault is due.
bool is_faulty(int gpu, int64_t Settings::* after);

// After a failure, every call on that device repeats it.
cudaError_t status_of(int gpu);

// The stream must be one of the current GPU's own.
void check_stream(cudaStream_t stream);
void note(cudaStream_t stream, Entry entry);
// It goes into the journal, or into the graph that the stream is capturing.
void enqueue(cudaStream_t stream, std::string what, std::function<void()> work, int micros = 1);
void enqueue_waiting(cudaStream_t stream, std::function<bool()> try_work);

// Runs the stream until so much of its work is finished. Returns false if it is blocked.
bool advance(cudaStream_t stream, int64_t position);

// Runs one piece of work, unless the GPU has stopped.
bool try_on(int gpu, const std::function<bool()>& try_work);

// Of this thread. Null if it is not capturing.
cudaStream_t& capturing_stream();
void check_may_allocate();

// For calls that would wait, with no deadline, for all the work on a GPU.
void check_idle(int gpu);

}  // namespace cuda_double
