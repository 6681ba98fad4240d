#include "backends/cuda/heuristics.h"

#include <fmt/core.h>

#include <algorithm>

namespace tic::cuda {
namespace {

// Leaves space for notes that a later cuDNN adds.
constexpr int64_t kMaxNotes = 64;

EngineConfig read_config(const Descriptor& config, const Convolution& convolution) {
  const Descriptor engine =
      config.get_one(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  const auto numerics =
      engine.get<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, kMaxNotes);
  const auto behaviour =
      engine.get<cudnnBackendBehaviorNote_t>(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, kMaxNotes);
  const auto has = [](const auto& notes, auto note) { return std::ranges::count(notes, note) > 0; };

  const bool uses_tensor_cores = has(numerics, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
  // On floats, tensor cores mean TF32.
  const bool loses_precision =
      (uses_tensor_cores && convolution.precision == Precision::kFloat32) ||
      has(numerics, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) ||
      has(numerics, CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) ||
      has(numerics, CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13);
  const std::string name =
      fmt::format("{}:{}", kEngineDirections[static_cast<int>(convolution.direction)],
                  engine.get<int64_t>(CUDNN_ATTR_ENGINE_GLOBAL_INDEX).at(0));
  return {.descriptor = config,
          .engine = {name, uses_tensor_cores},
          .keeps_precision = !loses_precision,
          .is_deterministic = !has(numerics, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC),
          .is_compiled_at_run_time = has(behaviour, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION)};
}

std::vector<Descriptor> ask_heuristic(cudnnBackendHeurMode_t mode, const Descriptor& graph,
                                      const std::optional<Descriptor>& offline_gpu) {
  Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  if (offline_gpu) heuristic.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, *offline_gpu);
  return heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, mode)
      .finalize()
      .get_all(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
}

}  // namespace

std::vector<EngineConfig> heuristic_configs(const Convolution& convolution, cudnnHandle_t cudnn,
                                            const std::optional<Descriptor>& offline_gpu) {
  const Descriptor graph = operation_graph(cudnn, convolution);
  std::vector<EngineConfig> configs;
  for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    try {
      for (const Descriptor& config : ask_heuristic(mode, graph, offline_gpu)) {
        configs.push_back(read_config(config, convolution));
      }
    } catch (const LibraryError&) {
      if (mode == CUDNN_HEUR_MODE_FALLBACK && configs.empty()) throw;
    }
  }
  return configs;
}

}  // namespace tic::cuda
