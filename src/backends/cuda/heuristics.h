#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "backends/cuda/convolution_graph.h"
#include "runtime/kernel.h"

namespace tic::cuda {

// An engine with its tiling, as cuDNN's heuristics suggest it.
struct EngineConfig {
  Descriptor descriptor;
  Engine engine;
  bool keeps_precision;  // No less precise than the convolution asks for.
  bool is_deterministic;
  bool is_compiled_at_run_time;
};

// The best first. For an offline GPU, its descriptor replaces the handle. Throws LibraryError if
// cuDNN refuses the convolution.
std::vector<EngineConfig> heuristic_configs(const Convolution& convolution, cudnnHandle_t cudnn,
                                            const std::optional<Descriptor>& offline_gpu);

}  // namespace tic::cuda
