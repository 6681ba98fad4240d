#pragma once

#include <vector>

#include "run/plan/run_plan.h"

namespace tic {

// Says what is about to be trained, on what, where and for how long. `kept` are the flags that come
// from the run's record, and the sites are the chief's.
void log_summary(const RunPlan& plan, const Settings& kept, const std::vector<CloneSite>& sites,
                 const Cluster& cluster);

// For a resume: its flags and its data, where they are not what they were.
void log_changes(const RunPlan& plan);

}  // namespace tic
