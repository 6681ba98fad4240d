#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "data/datasets/dataset.h"

// Whether to keep a dataset's decoded pictures in memory, and how many bytes of them.
namespace tic {

constexpr size_t kMegabyte = size_t{1} << 20;

struct CachePlan {
  size_t budget = 0;  // The most that the cache may take. Zero: there is none.
  size_t needed = 0;  // An estimate, for the whole dataset.
};

struct CacheRequest {
  std::optional<int64_t> megabytes;         // --input_cache_mb
  std::optional<int64_t> examples_to_read;  // Unset: no end.
  size_t free_memory = 0;
};

// A budget that is given is used, even if it holds only part of the dataset. With none given, only
// a small set is kept, and only if the run will come to its examples again.
CachePlan plan_cache(const Dataset& dataset, const CacheRequest& request);

// A budget with room for the estimate's error.
int64_t megabytes_to_hold(size_t needed);

}  // namespace tic
