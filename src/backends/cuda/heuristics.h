#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "backends/cuda/convolution_graph.h"
#include "runtime/kernel.h"

namespace tic::cuda {

// An engine with its tiling, as cuDNN's heuristics suggest it.
struct Suggestion {
  Descriptor config;
  Engine engine;
  bool keeps_digits;  // Those that the convolution's precision promises.
  bool is_deterministic;
  bool is_compiled_at_run_time;
};

// The best first. `card` stands in for the handle of a card that is not there. Throws LibraryError
// if cuDNN refuses the convolution.
std::vector<Suggestion> suggestions_for(const Convolution& convolution, cudnnHandle_t cudnn,
                                        const std::optional<Descriptor>& card);

}  // namespace tic::cuda
