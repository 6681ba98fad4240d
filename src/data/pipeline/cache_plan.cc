#include "data/pipeline/cache_plan.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "data/image/decode.h"
#include "data/pipeline/picture_cache.h"

namespace tic {
namespace {

constexpr size_t kMaxDefaultBudget = 4096 * kMegabyte;

// A longer set would fit only if its pictures were tiny and so cheap to decode, and its run would
// keep growing for a long epoch.
constexpr int64_t kMaxExamplesByDefault = 200'000;

constexpr int64_t kSampledExamples = 32;

size_t estimate_bytes(const Dataset& dataset) {
  const int64_t samples = std::min(dataset.size(), kSampledExamples);
  double sampled_bytes = 0;
  for (int64_t i = 0; i < samples; ++i) {
    try {
      const Size size = picture_size(dataset.read(i * dataset.size() / samples));
      sampled_bytes += PictureCache::bytes_for(size, dataset.info().channels);
    } catch (const Error&) {
      continue;  // A bad example is reported when the stream comes to it.
    }
  }
  return PictureCache::bytes_when_empty(dataset.size()) +
         static_cast<size_t>(sampled_bytes / samples * dataset.size());
}

size_t default_budget(int64_t examples, size_t needed, const CacheRequest& request) {
  const size_t budget = std::min(kMaxDefaultBudget, request.free_memory / 4);
  const bool repeats_examples = request.examples_to_read.value_or(INT64_MAX) > examples;
  return repeats_examples && examples <= kMaxExamplesByDefault && needed <= budget ? budget : 0;
}

size_t given_budget(int64_t examples, size_t needed, const CacheRequest& request) {
  const size_t budget = *request.megabytes * kMegabyte;
  if (std::min(budget, needed) > request.free_memory) {
    fail("--input_cache_mb={} would take {} of memory, and {} are free. Lower it",
         *request.megabytes, format_bytes(std::min(budget, needed)),
         format_bytes(request.free_memory));
  }
  return budget > PictureCache::bytes_when_empty(examples) ? budget : 0;
}

}  // namespace

CachePlan plan_cache(const Dataset& dataset, const CacheRequest& request) {
  const size_t needed = estimate_bytes(dataset);
  const auto choose_budget = request.megabytes ? given_budget : default_budget;
  return {.budget = choose_budget(dataset.size(), needed, request), .needed = needed};
}

int64_t megabytes_to_hold(size_t needed) { return (needed + needed / 4) / kMegabyte + 1; }

}  // namespace tic
