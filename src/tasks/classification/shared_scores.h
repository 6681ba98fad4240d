#pragma once

#include <cstdint>

#include "distributed/cluster.h"
#include "tasks/classification/scores.h"

// Each worker evaluates its own batches. All must call these together, and all get the totals.
namespace tic {

void add_other_workers(const Cluster& cluster, HeadScores& head);

// Fails if they are more than --max_bad_examples, though no one worker met so many.
int64_t bad_examples_of_all(const Cluster& cluster, int64_t own, int64_t limit);

}  // namespace tic
