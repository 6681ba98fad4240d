#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/heuristics.h"
#include "backends/cuda/plan_cache.h"
#include "backends/cuda/spot_check.h"
#include "backends/cuda/watched_stream.h"
#include "runtime/gpu_platform.h"

namespace tic::cuda {

// The handles and options that convolutions are planned with. What it points to must outlive the
// plans.
struct Planner {
  GpuOptions options;
  std::string gpu_name;
  cudnnHandle_t cudnn = nullptr;
  std::optional<Descriptor> offline_gpu{};  // In place of the handle, for an offline GPU.
  WatchedStream* stream = nullptr;          // The handle's, to time on.
  const SpotCheckMemory* spot_check_memory = nullptr;
  const PlanCache* cache = nullptr;
  std::vector<cudnnHandle_t> side_cudnns{};  // To run plans on the streams after the main one.
};

// A cuDNN execution plan, as with PyTorch's cudnn.benchmark: the fastest of the heuristics' first
// few engine configs that keep the requested precision and pass a spot check. If the options ask
// for determinism, the first deterministic one.
class ConvolutionPlan : public EngineChoice {
 public:
  ConvolutionPlan(Planner planner, const Convolution& convolution);

  size_t workspace_bytes() const { return workspace_bytes_; }

  std::vector<Engine> candidates() const override;
  Engine current() const override;
  void force(size_t candidate) override;

  // The first run makes the choice, on its real data, unless the cache had it. If no candidate
  // works, the next configs that fit the workspace are tried.
  void run(const ConvolutionData& data);
  // For a plan that accumulates, and so must run just once on its data. The choice is made on
  // `trial`, whose result is thrown away.
  void run(const ConvolutionData& data, const ConvolutionData& trial);

 private:
  struct Candidate {
    size_t config;
    Descriptor plan;
    size_t workspace_bytes;
  };

  void find_candidates();
  void add_alternatives();
  bool is_allowed(const EngineConfig& config) const;
  std::optional<Candidate> try_config(size_t config, size_t max_workspace);
  std::optional<Candidate> next_candidate(size_t max_workspace);

  // What candidates are tried on.
  struct Trial {
    Descriptor pack;
    SpotCheck spot_check;
  };

  void choose(const ConvolutionData& data);
  void choose_on(const Trial& trial);
  void choose_fastest(const Trial& trial);
  void choose_if_it_works(const Candidate& candidate, const Trial& trial, std::string_view why);
  float milliseconds_of(const Candidate& candidate, const Descriptor& pack) const;
  void execute(const Candidate& candidate, const Descriptor& pack) const;
  void report(const Candidate& candidate, std::string_view why) const;
  std::string cache_key() const;

  Planner planner_;
  Convolution convolution_;
  std::vector<EngineConfig> configs_;  // The best first.
  size_t configs_tried_ = 0;
  std::vector<Candidate> candidates_;
  std::optional<size_t> forced_;
  std::optional<Candidate> chosen_;
  bool is_from_cache_ = false;
  size_t workspace_bytes_ = 0;
  std::string last_error_;
};

}  // namespace tic::cuda
