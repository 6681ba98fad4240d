#include "backends/cuda/convolution_plan.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "backends/cuda/stand_in_operands.h"
#include "base/text.h"

namespace tic::cuda {
namespace {

// An FFT can ask for gigabytes, for a small gain.
constexpr size_t kModestWorkspace = 512 << 20;

constexpr size_t kCandidatesToTime = 8;
// An engine that is compiled at run time takes up to a second to plan, so it must be among these.
constexpr size_t kCandidatesToCompile = 3;

// A shorter run is timed by repeating it, since launching it takes about as long as running it.
constexpr float kLongRunMilliseconds = 1;
constexpr int kRepeatsOfShortRun = 10;

// The fast engines may need a padded copy of an operand, so the limit grows with the batch.
size_t workspace_limit(const Convolution& convolution) {
  return std::max(kModestWorkspace, 2 * image_bytes(convolution));
}

}  // namespace

ConvolutionPlan::ConvolutionPlan(Planner planner, const Convolution& convolution)
    : planner_(std::move(planner)),
      convolution_(convolution),
      configs_(heuristic_configs(convolution, planner_.cudnn, planner_.offline_gpu)),
      last_error_(planner_.options.excluded_engines.empty()
                      ? "cuDNN suggests no engine that computes in this precision"
                      : "Take an engine off --exclude_cudnn_engines") {
  // In bfloat16, an engine with no tensor cores is many times slower.
  if (convolution.precision == Precision::kBfloat16) {
    std::ranges::stable_partition(configs_, &Engine::uses_tensor_cores, &EngineConfig::engine);
  }
  find_candidates();
  for (const Candidate& candidate : candidates_) {
    workspace_bytes_ = std::max(workspace_bytes_, candidate.workspace_bytes);
  }
  if (planner_.offline_gpu) report(candidates_.front(), "its first suggestion");
}

std::vector<Engine> ConvolutionPlan::candidates() const {
  std::vector<Engine> engines;
  engines.reserve(candidates_.size());
  for (const Candidate& candidate : candidates_) {
    engines.push_back(configs_[candidate.config].engine);
  }
  return engines;
}

Engine ConvolutionPlan::current() const {
  return configs_[chosen_.value_or(candidates_.front()).config].engine;
}

void ConvolutionPlan::force(size_t candidate) {
  forced_ = candidate;
  chosen_.reset();
}

void ConvolutionPlan::find_candidates() {
  const size_t limit = workspace_limit(convolution_);
  const auto cached = planner_.cache != nullptr ? planner_.cache->find(cache_key()) : std::nullopt;
  std::optional<Candidate> first = cached ? try_config(*cached, limit) : std::nullopt;
  is_from_cache_ = first.has_value();
  if (!first) first = next_candidate(limit);
  if (!first) {
    configs_tried_ = 0;
    first = next_candidate(SIZE_MAX);
  }
  if (!first) throw LibraryError("it has no plan. " + last_error_);
  candidates_ = {*first};
  if (!is_from_cache_ && !planner_.options.deterministic) add_alternatives();
}

// Memory is planned for the largest workspace, so an alternative may not need much more than the
// first candidate.
void ConvolutionPlan::add_alternatives() {
  const size_t limit = std::max(kModestWorkspace, candidates_.front().workspace_bytes);
  while (candidates_.size() < kCandidatesToTime && configs_tried_ < configs_.size()) {
    const size_t next = configs_tried_++;
    if (configs_[next].is_compiled_at_run_time && candidates_.size() >= kCandidatesToCompile) {
      continue;
    }
    if (const auto alternative = try_config(next, limit)) candidates_.push_back(*alternative);
  }
}

bool ConvolutionPlan::is_allowed(const EngineConfig& config) const {
  const GpuOptions& options = planner_.options;
  return config.keeps_precision && (config.is_deterministic || !options.deterministic) &&
         std::ranges::count(options.excluded_engines, config.engine.name) == 0;
}

std::optional<ConvolutionPlan::Candidate> ConvolutionPlan::try_config(size_t config,
                                                                      size_t max_workspace) {
  if (config >= configs_.size() || !is_allowed(configs_[config])) {
    return std::nullopt;
  }
  try {
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    if (planner_.offline_gpu) {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, *planner_.offline_gpu);
    } else {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, planner_.cudnn);
    }
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configs_[config].descriptor).finalize();
    const size_t workspace = plan.get<int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE).at(0);
    if (workspace <= max_workspace) return Candidate{config, plan, workspace};
  } catch (const LibraryError& error) {
    last_error_ = error.what();
  }
  return std::nullopt;
}

std::optional<ConvolutionPlan::Candidate> ConvolutionPlan::next_candidate(size_t max_workspace) {
  while (configs_tried_ < configs_.size()) {
    if (auto candidate = try_config(configs_tried_++, max_workspace)) return candidate;
  }
  return std::nullopt;
}

void ConvolutionPlan::run(const ConvolutionData& data) {
  chosen_ ? execute(*chosen_, variant_pack(data)) : choose(data);
}

void ConvolutionPlan::run(const ConvolutionData& data, const ConvolutionData& trial) {
  if (!chosen_) choose(trial);
  execute(*chosen_, variant_pack(data));
}

void ConvolutionPlan::choose(const ConvolutionData& data) {
  const SpotCheckMemory& memory = *planner_.spot_check_memory;
  const auto make_trial = [&] {
    return Trial{variant_pack(data), {convolution_, data, *planner_.stream, memory}};
  };
  const Trial trial = make_trial();
  if (trial.spot_check.is_telling()) return choose_on(trial);
  // In the first step, as behind a batch norm whose gamma starts at zero.
  with_stand_ins_for_zeros(trial.spot_check.operands(), image_type_of(convolution_.precision),
                           *planner_.stream, *memory.staging, [&] { choose_on(make_trial()); });
  execute(*chosen_, trial.pack);
}

void ConvolutionPlan::choose_on(const Trial& trial) {
  if (forced_) choose_if_it_works(candidates_.at(*forced_), trial, "as a self-test asked");
  if (chosen_) return;
  if (candidates_.size() > 1) {
    choose_fastest(trial);
  } else {
    choose_if_it_works(candidates_.front(), trial,
                       is_from_cache_ ? "the fastest in an earlier run" : "its first suggestion");
  }
  while (!chosen_) {
    const std::optional<Candidate> next = next_candidate(workspace_bytes_);
    if (!next) throw LibraryError("none of its plans works. " + last_error_);
    choose_if_it_works(*next, trial, "the first that works");
  }
}

void ConvolutionPlan::choose_fastest(const Trial& trial) {
  planner_.stream->wait_for_other_streams();  // Their kernels would slow some candidates.
  std::multimap<float, const Candidate*> by_time;
  for (const Candidate& candidate : candidates_) {
    try {
      by_time.emplace(milliseconds_of(candidate, trial.pack), &candidate);
    } catch (const LibraryError& error) {
      last_error_ = error.what();
    }
  }
  for (const auto& [time, candidate] : by_time) {
    choose_if_it_works(*candidate, trial,
                       fmt::format("the fastest of {}, at {:.3g} ms", candidates_.size(), time));
    if (!chosen_) continue;
    if (planner_.cache != nullptr) planner_.cache->add(cache_key(), candidate->config);
    return;
  }
}

// The check runs it once more, so the first step gets this candidate's result.
void ConvolutionPlan::choose_if_it_works(const Candidate& candidate, const Trial& trial,
                                         std::string_view why) {
  try {
    if (const auto fault = trial.spot_check.fault_of([&] { execute(candidate, trial.pack); })) {
      last_error_ = fmt::format("cuDNN's {} is off by {:.1e}",
                                configs_[candidate.config].engine.name, *fault);
      return report(candidate, fmt::format("passed over, as it is off by {:.1e}", *fault));
    }
    chosen_ = candidate;
    report(candidate, why);
  } catch (const LibraryError& error) {
    last_error_ = error.what();
  }
}

// Repeats are launched as a step's kernels will be: in a graph, unless graphs are switched off.
float ConvolutionPlan::milliseconds_of(const Candidate& candidate, const Descriptor& pack) const {
  WatchedStream& stream = *planner_.stream;
  execute(candidate, pack);  // This loads its kernels.
  const float once = stream.milliseconds_of([&] { execute(candidate, pack); });
  if (once >= kLongRunMilliseconds) return once;
  const auto repeat = [&] {
    for (int k = 0; k < kRepeatsOfShortRun; ++k) execute(candidate, pack);
  };
  const float all = planner_.options.graphs ? stream.milliseconds_in_graph(repeat)
                                            : stream.milliseconds_of(repeat);
  return all / kRepeatsOfShortRun;
}

void ConvolutionPlan::execute(const Candidate& candidate, const Descriptor& pack) const {
  const int stream = planner_.stream != nullptr ? planner_.stream->selected() : 0;
  cudnnHandle_t cudnn = stream == 0 ? planner_.cudnn : planner_.side_cudnns.at(stream - 1);
  check(cudnnBackendExecute(cudnn, candidate.plan.handle(), pack.handle()));
}

void ConvolutionPlan::report(const Candidate& candidate, std::string_view why) const {
  if (!planner_.options.log_engine) return;
  const Engine& engine = configs_[candidate.config].engine;
  planner_.options.log_engine(fmt::format("engine/{}: {}, cuDNN's {}, {} tensor cores; {}",
                                          name_of(convolution_), planner_.gpu_name, engine.name,
                                          engine.uses_tensor_cores ? "with" : "without", why));
}

// The key includes all that decides which configs are timed, and how.
std::string ConvolutionPlan::cache_key() const {
  const GpuOptions& options = planner_.options;
  std::string key = name_of(convolution_) + (options.graphs ? ", in graphs" : ", in plain calls");
  if (!options.excluded_engines.empty()) key += ", without " + join(options.excluded_engines, " ");
  return key;
}

}  // namespace tic::cuda
