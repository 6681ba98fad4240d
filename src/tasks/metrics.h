#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/records/events.h"

namespace tic {

struct Metric {
  std::string_view name;  // As in validation.jsonl.
  double value = 0;
};

struct HeadMetrics {
  std::string name;             // Empty for a built-in model.
  std::vector<Metric> metrics;  // The task's score comes first, and the loss last.

  const Metric& score() const { return metrics.front(); }
  double loss() const { return metrics.back().value; }
};

// The metrics that can choose the best checkpoint.
constexpr std::string_view kAccuracy = "accuracy";
constexpr std::string_view kMeanAveragePrecision = "mean_average_precision";
constexpr std::string_view kMeanScore = "mean_score";
constexpr std::string_view kCocoMap = "map";
constexpr std::string_view kScoreNames[] = {kAccuracy, kMeanAveragePrecision, kMeanScore, kCocoMap};

// What ranks a model's checkpoints: its one head's score, or the mean of several heads' scores.
Metric overall_score(const std::vector<HeadMetrics>& heads);

// A metric's name, for a sentence.
std::string in_words(std::string_view name);

// Under Slim's tags: eval/Accuracy for the first head, and if there are several, also
// eval/StreamA/Accuracy for each.
std::vector<TaggedValue> summaries_of(const std::vector<HeadMetrics>& heads);

}  // namespace tic
