#include "tools/benchmark/profile.h"

#include <algorithm>
#include <functional>

#include "tools/benchmark/measurements.h"

namespace tic {
namespace {

double median_seconds(const std::vector<std::vector<KernelTime>>& steps, size_t kernel) {
  std::vector<double> seconds;
  seconds.reserve(steps.size());
  for (const std::vector<KernelTime>& step : steps) seconds.push_back(step.at(kernel).seconds);
  return spread_of(seconds).median;
}

void add_to(std::vector<ProfileRow>& rows, const ProfileRow& added) {
  const auto same = std::ranges::find_if(rows, [&](const ProfileRow& row) {
    return row.op == added.op && row.types.in == added.types.in &&
           row.types.out == added.types.out && row.library == added.library;
  });
  if (same == rows.end()) {
    rows.push_back(added);
  } else {
    same->runs += added.runs;
    same->seconds += added.seconds;
  }
}

}  // namespace

Profile rank_by_time(const std::vector<std::vector<KernelTime>>& steps) {
  Profile profile;
  for (size_t k = 0; k < steps.front().size(); ++k) {
    const KernelTime& kernel = steps.front()[k];
    const double seconds = median_seconds(steps, k);
    profile.seconds += seconds;
    add_to(profile.ops, {.op = kernel.op, .runs = 1, .seconds = seconds});
    add_to(profile.kernels, {kernel.op, kernel.types, kernel.library, 1, seconds});
  }
  std::ranges::sort(profile.ops, std::greater(), &ProfileRow::seconds);
  std::ranges::sort(profile.kernels, std::greater(), &ProfileRow::seconds);
  return profile;
}

}  // namespace tic
