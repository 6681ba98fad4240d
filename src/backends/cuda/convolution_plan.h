#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/heuristics.h"
#include "backends/cuda/plan_cache.h"
#include "backends/cuda/watched_stream.h"
#include "runtime/gpu_platform.h"

namespace tic::cuda {

// Where and how convolutions are planned. What it points to must outlive the plans.
struct Planner {
  GpuOptions options;
  std::string gpu_name;
  cudnnHandle_t cudnn = nullptr;
  std::optional<Descriptor> card{};  // In place of the handle, for a card that is not there.
  WatchedStream* stream = nullptr;   // The handle's, to time on.
  const PlanCache* cache = nullptr;
};

// How cuDNN computes a convolution: the fastest of its first few suggestions that keep the digits
// which the precision promises. If the options ask for determinism, the first that repeats.
class ConvolutionPlan : public EngineChoice {
 public:
  ConvolutionPlan(Planner planner, const Convolution& convolution);

  size_t workspace_bytes() const { return workspace_bytes_; }

  std::vector<Engine> candidates() const override;
  Engine current() const override;
  void force(size_t candidate) override;

  // The first run makes the choice, on its real data, unless the cache had it. If no candidate
  // runs, the next suggestions that fit the workspace are tried.
  void run(const ConvolutionData& data);

 private:
  struct Candidate {
    size_t suggestion;
    Descriptor plan;
    size_t workspace_bytes;
  };

  void find_candidates();
  void add_rivals();
  bool is_allowed(const Suggestion& suggestion) const;
  std::optional<Candidate> try_suggestion(size_t suggestion, size_t most_workspace);
  std::optional<Candidate> next_candidate(size_t most_workspace);

  void choose(const Descriptor& pack);
  void choose_fastest(const Descriptor& pack);
  void choose_if_it_runs(const Candidate& candidate, const Descriptor& pack, std::string_view why);
  float milliseconds_of(const Candidate& candidate, const Descriptor& pack) const;
  void execute(const Candidate& candidate, const Descriptor& pack) const;
  void report(const Candidate& candidate, std::string_view why) const;
  std::string cache_key() const;

  Planner planner_;
  Convolution convolution_;
  std::vector<Suggestion> suggestions_;  // The best first.
  size_t suggestions_tried_ = 0;
  std::vector<Candidate> candidates_;
  std::optional<size_t> forced_;
  std::optional<Candidate> chosen_;
  bool is_from_cache_ = false;
  size_t workspace_bytes_ = 0;
  std::string last_refusal_;
};

}  // namespace tic::cuda
