#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cuda_double {

// Each field is set as name=value, with commas between them.
struct Settings {
  static constexpr int64_t kNever = INT64_MAX;

  // The machine.
  int64_t gpus = 4;
  std::string card = "H100";    // See backends/cuda/gpu_specs.cc.
  int64_t memory_mib = 0;       // Zero: the GPU's own.
  int64_t multiprocessors = 0;  // Likewise.
  int64_t peers = 1;            // Whether the GPUs claim to reach each other's memory.
  int64_t reverse = 0;          // Whether a kernel's threads and blocks run last to first.
  // 1: all streams but the first GPU's first run their work as early as they may, not as late.
  // In a graph, later streams then go before earlier ones.
  int64_t eager = 0;
  int64_t fastest_plan = 0;  // Of each convolution's plans, in the order in which they are made.
  int64_t slow_to_launch_plan = -1;  // It keeps the host longest, which a graph does not.
  int64_t convolution_micros = 20;   // What the fastest plan takes. The others take twice that.
  std::string nccl_folder;  // Where NCCL ranks in several processes meet. See rank_files.h.

  // Faults of the whole machine.
  std::string driver = "sound";      // none, old, mismatch or stub.
  std::string nccl_start = "sound";  // fails, hangs, or fails_late, at the first collective.
  std::string p2p = "sound";         // hangs or corrupts, unless NCCL_P2P_DISABLE=1.
  std::string links = "sound";       // hangs or corrupts, whatever is set.
  int64_t malloc_fails_from_mib = kNever;
  int64_t pinning_fails_from_bytes = kNever;
  int64_t refused_plans = 0;    // So many of each convolution's plans cannot be finalized,
  int64_t refused_runs = 0;     // and so many of the rest cannot be executed.
  std::string careless_engine;  // Such as forward:62. It leaves out the last example.
  // These are wrong only where a training step meets them, and pass the small checks of ops.
  std::string wrong_bfloat16_engine;  // In one value, which a spot check seldom meets.
  int64_t scaled_gradient_depth = 0;  // In a graph, the weights' gradient of a layer so deep
  int64_t gradient_factor = 1;        // is multiplied by this.
  int64_t stale_replays = 0;          // 1: no upload arrives once a step has been captured.
  int64_t ignores_edges = 0;          // 1: a graph's streams do not wait for each other.

  // Faults of one GPU, from so many pieces of work on.
  int64_t faulty_gpu = 0;
  int64_t not_built_for_after = kNever;
  int64_t stalls_after = kNever;
  int64_t lost_after = kNever;
  int64_t nccl_fails_after = kNever;
  int64_t wrong_under_load_after = kNever;  // Large square products, as in a burn-in.
  int64_t wrong_convolutions_after = kNever;
};

Settings parse_settings(std::string_view text);

}  // namespace cuda_double
