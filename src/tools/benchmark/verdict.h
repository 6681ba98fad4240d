#pragma once

#include <string>
#include <vector>

#include "tools/benchmark/measurements.h"

namespace tic {

struct Verdict {
  enum class Kind {
    kAsExpected,
    kInputBound,
    kSlow,     // Slower than the device should be.
    kUnjudged  // Nothing is wrong, but nothing was there to compare with.
  };

  Kind kind;
  // Both are lists of sentences.
  std::vector<std::string> reasons;
  std::vector<std::string> advice;
};

// A pure function. docs/performance.md states its rules.
Verdict judge(const Measurements& measured);

std::string percent(double share);  // "42%", as the reasons and the report write a share.

}  // namespace tic
