#pragma once

#include <vector>

#include "commands/common/options.h"

namespace tic {

struct TrainSummary {
  const TrainOptions& options;  // With its choices made.
  const Dataset& dataset;
  const Dataset* validation_split;  // May be null.
  const std::vector<ModelVariable>& variables;
  const Names& trained;
  const Schedule& schedule;
  const std::vector<CloneSite>& sites;  // The chief's.
  const Cluster& cluster;
};

// Says what is about to be trained, on what, where and for how long.
void log_summary(const TrainSummary& summary);

}  // namespace tic
