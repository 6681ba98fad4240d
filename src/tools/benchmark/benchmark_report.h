#pragma once

#include <optional>
#include <string>

#include "tools/benchmark/measurements.h"
#include "tools/benchmark/profile.h"

namespace tic {

struct BenchmarkReport {
  Measurements measured;
  std::optional<Profile> profile;
};

// Both end with the verdict.
std::string as_text(const BenchmarkReport& report);
std::string as_json(const BenchmarkReport& report);

// For --plan_only.
struct StepPlan {
  Subject subject;
  StepWork work;
  size_t available_bytes;
};

std::string as_text(const StepPlan& plan);
std::string as_json(const StepPlan& plan);

}  // namespace tic
