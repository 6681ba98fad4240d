#include "data/pipeline/bottleneck.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.h"

namespace tic {
namespace {

// Enough reads at once to hide a network's delay. More only queue at the server.
constexpr int kMaxWaitingThreads = 32;

struct Stage {
  std::string_view name;
  double InputTimes::* seconds;
  bool is_spared_by_cache;
  std::string_view remedy;
};

constexpr Stage kStages[] = {
    {"reading", &InputTimes::reading, true,
     "copy the dataset to a faster disk, such as a local SSD"},
    {"decoding", &InputTimes::decoding, true,
     "store the pictures as baseline JPEGs, not much larger than the model's input"},
    {"augmenting", &InputTimes::augmenting, false,
     "store smaller pictures, or lower --train_image_size"},
};

const Stage& slowest_of(const InputTimes& times) {
  return *std::ranges::max_element(kStages, {},
                                   [&](const Stage& stage) { return times.*stage.seconds; });
}

// A low estimate: threads also leave their cores when the machine is busy, so the computing of all
// stages is set against the reading.
double seconds_on_storage(const InputTimes& times) {
  return std::max(times.reading - times.computing, 0.0);
}

bool a_larger_cache_would_fit(const InputResources& resources) {
  const CachePlan& cache = resources.cache;
  return cache.needed > cache.budget && cache.needed - cache.budget < resources.free_memory / 2;
}

// The easiest first.
std::vector<std::string> remedies_for(const Stage& stage, const InputTimes& times,
                                      const InputResources& resources) {
  std::vector<std::string> remedies;
  if (stage.is_spared_by_cache && resources.cache_is_filling) {
    remedies.emplace_back("wait for the second epoch, which takes decoded pictures from memory");
  }
  const int useful_threads = threads_to_fill_cores(times, resources.cores);
  const bool lacks_threads = resources.threads < useful_threads && !resources.adds_threads;
  if (lacks_threads) {
    remedies.push_back(fmt::format("raise --num_preprocessing_threads from {} to {}",
                                   resources.threads, useful_threads));
  }
  if (stage.is_spared_by_cache && a_larger_cache_would_fit(resources)) {
    remedies.push_back(fmt::format("keep the decoded pictures in memory with --input_cache_mb={}",
                                   megabytes_to_hold(resources.cache.needed)));
  }
  // Tiny records cost more to parse than to fetch, and no disk helps with that.
  const bool is_reading = stage.seconds == &InputTimes::reading;
  const bool waits_for_storage = is_reading && seconds_on_storage(times) > 0;
  if (!is_reading || waits_for_storage) remedies.emplace_back(stage.remedy);
  if (!lacks_threads && !waits_for_storage) {
    remedies.push_back(
        fmt::format("give the run more than its {}", count_of(resources.cores, "core")));
  }
  return remedies;
}

}  // namespace

std::string_view slowest_stage(const InputTimes& times) { return slowest_of(times).name; }

int threads_to_fill_cores(const InputTimes& times, int cores) {
  const double on_storage = seconds_on_storage(times);
  if (on_storage <= 0) return cores;
  const double waiting_threads = cores * on_storage / (times.all_stages() - on_storage);
  return cores + std::lround(std::min<double>(waiting_threads, kMaxWaitingThreads));
}

std::string explain_slow_input(const InputTimes& times, const InputResources& resources) {
  const Stage& stage = slowest_of(times);
  const double to_milliseconds_each = 1000.0 / std::max<int64_t>(times.examples, 1);
  return fmt::format(
      "The slow stage is {}, with {:.3g} of the {:.3g} ms that a picture takes, on {}. To cure it, "
      "{}",
      stage.name, times.*stage.seconds * to_milliseconds_each,
      times.all_stages() * to_milliseconds_each, count_of(resources.threads, "thread"),
      join(remedies_for(stage, times, resources), "; or "));
}

}  // namespace tic
