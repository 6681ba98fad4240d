#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace tic {

// What a frozen trunk makes of each example of a dataset. Batches then hold these in place of
// pictures, as images of one pixel.
struct FeatureTable {
  int64_t depth = 0;
  std::vector<float> values;
  std::vector<std::string> targets;  // Of each example: their bytes, end to end.
  std::set<int64_t> bad_examples;    // They have no features, and have been reported.

  std::span<float> row(int64_t index) { return std::span(values).subspan(index * depth, depth); }
  std::span<const float> row(int64_t index) const {
    return std::span(values).subspan(index * depth, depth);
  }
};

}  // namespace tic
