#include "backends/cuda/convolution_plan.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace tic::cuda {
namespace {

// An FFT can ask for gigabytes. More than this is taken only if nothing else will do.
constexpr size_t kModestWorkspace = 512 << 20;

// Each may take a second to compile, on a first run.
constexpr size_t kCandidatesToTime = 3;
constexpr int kTimedRuns = 3;

bool is_acceptable(const Descriptor& engine_config, Precision precision, bool deterministic) {
  // Room for notes that a later cuDNN adds.
  constexpr int64_t kMostNotes = 64;
  const auto notes =
      engine_config.get_one(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR)
          .get<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, kMostNotes);
  return std::ranges::none_of(notes, [&](cudnnBackendNumericalNote_t note) {
    // On floats, tensor cores mean TF32.
    if (note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE) return precision == Precision::kFloat32;
    if (note == CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) return deterministic;
    return note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS ||
           note == CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION ||
           note == CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13;
  });
}

std::vector<Descriptor> suggested_engines(const Planner& planner, const Descriptor& graph,
                                          cudnnBackendHeurMode_t mode) {
  Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  if (planner.card) heuristic.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, *planner.card);
  return heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, mode)
      .finalize()
      .get_all(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
}

size_t workspace_of(const Descriptor& plan) {
  return plan.get<int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE).at(0);
}

}  // namespace

ConvolutionPlan::ConvolutionPlan(Planner planner, const Convolution& convolution)
    : planner_(std::move(planner)), convolution_(convolution) {
  const Descriptor graph = operation_graph(planner_.cudnn, convolution);
  for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    try {
      std::ranges::move(suggested_engines(planner_, graph, mode), std::back_inserter(suggestions_));
    } catch (const LibraryError& refusal) {
      last_refusal_ = refusal.what();
    }
  }

  const auto cached =
      planner_.cache != nullptr ? planner_.cache->find(name_of(convolution)) : std::nullopt;
  if (const auto known = cached ? try_suggestion(*cached, kModestWorkspace) : std::nullopt) {
    candidates_ = {*known};
  } else {
    candidates_ = next_candidates(planner_.deterministic ? 1 : kCandidatesToTime, kModestWorkspace);
  }
  if (candidates_.empty()) {
    suggestions_tried_ = 0;
    candidates_ = next_candidates(1, SIZE_MAX);
  }
  if (candidates_.empty()) throw LibraryError("it has no plan. " + last_refusal_);
  for (const Candidate& candidate : candidates_) {
    workspace_bytes_ = std::max(workspace_bytes_, workspace_of(candidate.plan));
  }
}

void ConvolutionPlan::run(const ConvolutionData& data) {
  const Descriptor pack = variant_pack(data);
  chosen_ ? execute(*chosen_, pack) : choose(pack);
}

void ConvolutionPlan::choose(const Descriptor& pack) {
  for (;;) {
    std::erase_if(candidates_, [&](const Candidate& candidate) { return !runs(candidate, pack); });
    if (!candidates_.empty()) break;
    candidates_ = next_candidates(1, workspace_bytes_);
    if (candidates_.empty()) throw LibraryError("none of its plans runs. " + last_refusal_);
  }
  chosen_ = candidates_.front();
  if (candidates_.size() == 1) return;

  float least_time = INFINITY;
  for (const Candidate& candidate : candidates_) {
    const float time = planner_.stream->milliseconds_of([&] {
      for (int run = 0; run < kTimedRuns; ++run) execute(candidate, pack);
    });
    if (time >= least_time) continue;
    least_time = time;
    chosen_ = candidate;
  }
  candidates_.clear();
  if (planner_.cache != nullptr) planner_.cache->add(name_of(convolution_), chosen_->suggestion);
}

bool ConvolutionPlan::runs(const Candidate& candidate, const Descriptor& pack) {
  try {
    execute(candidate, pack);
    return true;
  } catch (const LibraryError& refusal) {
    last_refusal_ = refusal.what();
    return false;
  }
}

void ConvolutionPlan::execute(const Candidate& candidate, const Descriptor& pack) const {
  check(cudnnBackendExecute(planner_.cudnn, candidate.plan.handle(), pack.handle()));
}

std::optional<ConvolutionPlan::Candidate> ConvolutionPlan::try_suggestion(size_t suggestion,
                                                                          size_t most_workspace) {
  if (suggestion >= suggestions_.size()) return std::nullopt;
  const Descriptor& engine = suggestions_[suggestion];
  try {
    if (!is_acceptable(engine, convolution_.precision, planner_.deterministic)) return std::nullopt;
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    if (planner_.card) {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, *planner_.card);
    } else {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, planner_.cudnn);
    }
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engine).finalize();
    if (workspace_of(plan) <= most_workspace) return Candidate{suggestion, plan};
  } catch (const LibraryError& refusal) {
    last_refusal_ = refusal.what();
  }
  return std::nullopt;
}

std::vector<ConvolutionPlan::Candidate> ConvolutionPlan::next_candidates(size_t count,
                                                                         size_t most_workspace) {
  std::vector<Candidate> found;
  while (found.size() < count && suggestions_tried_ < suggestions_.size()) {
    if (const auto candidate = try_suggestion(suggestions_tried_++, most_workspace)) {
      found.push_back(*candidate);
    }
  }
  return found;
}

}  // namespace tic::cuda
