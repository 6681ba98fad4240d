#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/convolution_graph.h"
#include "backends/cuda/plan_cache.h"
#include "backends/cuda/watched_stream.h"

namespace tic::cuda {

// Where and how convolutions are planned. What it points to must outlive the plans.
struct Planner {
  cudnnHandle_t cudnn = nullptr;
  std::optional<Descriptor> card{};  // In place of the handle, for a card that is not there.
  // The first engine that gives the same bits each time, and no timing.
  bool deterministic = true;
  WatchedStream* stream = nullptr;  // The handle's, to time on.
  const PlanCache* cache = nullptr;
};

// How cuDNN computes a convolution: the fastest of its first few suggestions that keep the digits
// which the precision promises.
class ConvolutionPlan {
 public:
  ConvolutionPlan(Planner planner, const Convolution& convolution);

  size_t workspace_bytes() const { return workspace_bytes_; }

  // The first run makes the choice, on its real data, unless the cache had it. If no candidate
  // runs, the next suggestions that fit the workspace are tried.
  void run(const ConvolutionData& data);

 private:
  struct Candidate {
    size_t suggestion;
    Descriptor plan;
  };

  std::optional<Candidate> try_suggestion(size_t suggestion, size_t most_workspace);
  std::vector<Candidate> next_candidates(size_t count, size_t most_workspace);
  void choose(const Descriptor& pack);
  bool runs(const Candidate& candidate, const Descriptor& pack);
  void execute(const Candidate& candidate, const Descriptor& pack) const;

  Planner planner_;
  Convolution convolution_;
  std::vector<Descriptor> suggestions_;  // The best first.
  size_t suggestions_tried_ = 0;
  std::vector<Candidate> candidates_;
  std::optional<Candidate> chosen_;
  size_t workspace_bytes_ = 0;
  std::string last_refusal_ = "cuDNN suggests no engine that computes in this precision";
};

}  // namespace tic::cuda
