#include "backends/cuda/heuristics.h"

#include <fmt/core.h>

#include <algorithm>

namespace tic::cuda {
namespace {

// Room for notes that a later cuDNN adds.
constexpr int64_t kMostNotes = 64;

Suggestion read_suggestion(const Descriptor& config, const Convolution& convolution) {
  const Descriptor engine =
      config.get_one(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  const auto numerics =
      engine.get<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, kMostNotes);
  const auto behaviour =
      engine.get<cudnnBackendBehaviorNote_t>(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, kMostNotes);
  const auto has = [](const auto& notes, auto note) { return std::ranges::count(notes, note) > 0; };

  const bool uses_tensor_cores = has(numerics, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
  // On floats, tensor cores mean TF32.
  const bool loses_digits = (uses_tensor_cores && convolution.precision == Precision::kFloat32) ||
                            has(numerics, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) ||
                            has(numerics, CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) ||
                            has(numerics, CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13);
  const std::string name =
      fmt::format("{}:{}", kEngineDirections[static_cast<int>(convolution.direction)],
                  engine.get<int64_t>(CUDNN_ATTR_ENGINE_GLOBAL_INDEX).at(0));
  return {.config = config,
          .engine = {name, uses_tensor_cores},
          .keeps_digits = !loses_digits,
          .is_deterministic = !has(numerics, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC),
          .is_compiled_at_run_time = has(behaviour, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION)};
}

std::vector<Descriptor> ask_heuristic(cudnnBackendHeurMode_t mode, const Descriptor& graph,
                                      const std::optional<Descriptor>& card) {
  Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  if (card) heuristic.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, *card);
  return heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, mode)
      .finalize()
      .get_all(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
}

}  // namespace

std::vector<Suggestion> suggestions_for(const Convolution& convolution, cudnnHandle_t cudnn,
                                        const std::optional<Descriptor>& card) {
  const Descriptor graph = operation_graph(cudnn, convolution);
  std::vector<Suggestion> suggestions;
  for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    try {
      for (const Descriptor& config : ask_heuristic(mode, graph, card)) {
        suggestions.push_back(read_suggestion(config, convolution));
      }
    } catch (const LibraryError&) {
      if (mode == CUDNN_HEUR_MODE_FALLBACK && suggestions.empty()) throw;
    }
  }
  return suggestions;
}

}  // namespace tic::cuda
