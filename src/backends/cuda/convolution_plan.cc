#include "backends/cuda/convolution_plan.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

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
      suggestions_(suggestions_for(convolution, planner_.cudnn, planner_.card)),
      last_refusal_(planner_.options.excluded_engines.empty()
                        ? "cuDNN suggests no engine that computes in this precision"
                        : "Take an engine off --exclude_cudnn_engines") {
  // In bfloat16, an engine with no tensor cores is many times slower.
  if (convolution.precision == Precision::kBfloat16) {
    std::ranges::stable_partition(suggestions_, &Engine::uses_tensor_cores, &Suggestion::engine);
  }
  find_candidates();
  for (const Candidate& candidate : candidates_) {
    workspace_bytes_ = std::max(workspace_bytes_, candidate.workspace_bytes);
  }
  if (planner_.card) report(candidates_.front(), "its first suggestion");
}

std::vector<Engine> ConvolutionPlan::candidates() const {
  std::vector<Engine> engines;
  engines.reserve(candidates_.size());
  for (const Candidate& candidate : candidates_) {
    engines.push_back(suggestions_[candidate.suggestion].engine);
  }
  return engines;
}

Engine ConvolutionPlan::current() const {
  return suggestions_[chosen_.value_or(candidates_.front()).suggestion].engine;
}

void ConvolutionPlan::force(size_t candidate) {
  forced_ = candidate;
  chosen_.reset();
}

void ConvolutionPlan::find_candidates() {
  const size_t limit = workspace_limit(convolution_);
  const auto cached = planner_.cache != nullptr ? planner_.cache->find(cache_key()) : std::nullopt;
  std::optional<Candidate> first = cached ? try_suggestion(*cached, limit) : std::nullopt;
  is_from_cache_ = first.has_value();
  if (!first) first = next_candidate(limit);
  if (!first) {
    suggestions_tried_ = 0;
    first = next_candidate(SIZE_MAX);
  }
  if (!first) throw LibraryError("it has no plan. " + last_refusal_);
  candidates_ = {*first};
  if (!is_from_cache_ && !planner_.options.deterministic) add_rivals();
}

// Memory is planned for the greediest candidate, so a rival may not ask for much more than the
// first.
void ConvolutionPlan::add_rivals() {
  const size_t limit = std::max(kModestWorkspace, candidates_.front().workspace_bytes);
  while (candidates_.size() < kCandidatesToTime && suggestions_tried_ < suggestions_.size()) {
    const size_t next = suggestions_tried_++;
    if (suggestions_[next].is_compiled_at_run_time && candidates_.size() >= kCandidatesToCompile) {
      continue;
    }
    if (const auto rival = try_suggestion(next, limit)) candidates_.push_back(*rival);
  }
}

bool ConvolutionPlan::is_allowed(const Suggestion& suggestion) const {
  const GpuOptions& options = planner_.options;
  return suggestion.keeps_digits && (suggestion.is_deterministic || !options.deterministic) &&
         std::ranges::count(options.excluded_engines, suggestion.engine.name) == 0;
}

std::optional<ConvolutionPlan::Candidate> ConvolutionPlan::try_suggestion(size_t suggestion,
                                                                          size_t most_workspace) {
  if (suggestion >= suggestions_.size() || !is_allowed(suggestions_[suggestion])) {
    return std::nullopt;
  }
  try {
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    if (planner_.card) {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, *planner_.card);
    } else {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, planner_.cudnn);
    }
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, suggestions_[suggestion].config).finalize();
    const size_t workspace = plan.get<int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE).at(0);
    if (workspace <= most_workspace) return Candidate{suggestion, plan, workspace};
  } catch (const LibraryError& refusal) {
    last_refusal_ = refusal.what();
  }
  return std::nullopt;
}

std::optional<ConvolutionPlan::Candidate> ConvolutionPlan::next_candidate(size_t most_workspace) {
  while (suggestions_tried_ < suggestions_.size()) {
    if (auto candidate = try_suggestion(suggestions_tried_++, most_workspace)) return candidate;
  }
  return std::nullopt;
}

void ConvolutionPlan::run(const ConvolutionData& data) {
  const Descriptor pack = variant_pack(data);
  chosen_ ? execute(*chosen_, pack) : choose(pack);
}

void ConvolutionPlan::choose(const Descriptor& pack) {
  if (forced_) choose_if_it_runs(candidates_.at(*forced_), pack, "as a self-test asked");
  if (chosen_) return;
  if (candidates_.size() > 1) {
    choose_fastest(pack);
  } else {
    choose_if_it_runs(candidates_.front(), pack,
                      is_from_cache_ ? "the fastest in an earlier run" : "its first suggestion");
  }
  while (!chosen_) {
    const std::optional<Candidate> next = next_candidate(workspace_bytes_);
    if (!next) throw LibraryError("none of its plans runs. " + last_refusal_);
    choose_if_it_runs(*next, pack, "the first that runs");
  }
}

void ConvolutionPlan::choose_fastest(const Descriptor& pack) {
  const Candidate* fastest = nullptr;
  float least_time = INFINITY;
  for (const Candidate& candidate : candidates_) {
    try {
      const float time = milliseconds_of(candidate, pack);
      if (time >= least_time) continue;
      least_time = time;
      fastest = &candidate;
    } catch (const LibraryError& refusal) {
      last_refusal_ = refusal.what();
    }
  }
  if (fastest == nullptr) return;
  // It runs once more, or the first step would have the last rival's result.
  choose_if_it_runs(*fastest, pack,
                    fmt::format("the fastest of {}, at {:.3g} ms", candidates_.size(), least_time));
  if (planner_.cache != nullptr) planner_.cache->add(cache_key(), fastest->suggestion);
}

void ConvolutionPlan::choose_if_it_runs(const Candidate& candidate, const Descriptor& pack,
                                        std::string_view why) {
  try {
    execute(candidate, pack);
    chosen_ = candidate;
    report(candidate, why);
  } catch (const LibraryError& refusal) {
    last_refusal_ = refusal.what();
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
  check(cudnnBackendExecute(planner_.cudnn, candidate.plan.handle(), pack.handle()));
}

void ConvolutionPlan::report(const Candidate& candidate, std::string_view why) const {
  if (!planner_.options.log_engine) return;
  const Engine& engine = suggestions_[candidate.suggestion].engine;
  planner_.options.log_engine(fmt::format("engine/{}: {}, cuDNN's {}, {} tensor cores; {}",
                                          name_of(convolution_), planner_.gpu_name, engine.name,
                                          engine.uses_tensor_cores ? "with" : "without", why));
}

// With all that decides who takes part in the timing, and how it is done.
std::string ConvolutionPlan::cache_key() const {
  const GpuOptions& options = planner_.options;
  std::string key = name_of(convolution_) + (options.graphs ? ", in graphs" : ", in plain calls");
  if (!options.excluded_engines.empty()) key += ", without " + join(options.excluded_engines, " ");
  return key;
}

}  // namespace tic::cuda
