#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "data/pipeline/cache_plan.h"
#include "data/pipeline/input_times.h"

// What a pipeline's times say about why it is slow.
namespace tic {

// A consumer that waits for this share of its time, or more, is input-bound.
constexpr double kInputBoundShare = 0.2;

// What a pipeline works with at the moment.
struct InputResources {
  int threads = 1;
  bool adds_threads = false;  // Whether it chooses their number itself.
  int cores = 1;
  size_t free_memory = 0;
  CachePlan cache;
  bool cache_is_filling = false;
};

// "reading", "decoding" or "augmenting".
std::string_view slowest_stage(const InputTimes& times);

// How many threads would keep the cores busy, given that some always wait for storage.
int threads_to_fill_cores(const InputTimes& times, int cores);

// Sentences that name the slow stage and what would speed it up, with no closing full stop.
std::string explain_slow_input(const InputTimes& times, const InputResources& resources);

}  // namespace tic
