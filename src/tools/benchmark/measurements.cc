#include "tools/benchmark/measurements.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace tic {

Spread spread_of(std::vector<double> values) {
  ensure(!values.empty(), "something was measured");
  std::ranges::sort(values);
  const auto quantile = [&](double share) {
    const double place = share * (values.size() - 1);
    const auto below = static_cast<size_t>(place);
    const size_t above = std::min(below + 1, values.size() - 1);
    return std::lerp(values[below], values[above], place - below);
  };
  return {.median = quantile(0.5),
          .low = quantile(0.1),
          .high = quantile(0.9),
          .count = static_cast<int>(values.size())};
}

Rates Measurements::reached() const {
  const double clone_steps_per_sec = subject.clones / step_secs.median;
  return {.flops = 2 * clone_steps_per_sec * work.multiply_adds,
          .bytes = clone_steps_per_sec * work.bytes_moved};
}

double Measurements::images_per_sec(const ScalingRow& row) const {
  return row.clones * (subject.batch_size / row.step_secs.median);
}

double Measurements::speed_up(const ScalingRow& row) const {
  return images_per_sec(row) / images_per_sec(scaling.front());
}

double Measurements::efficiency(const ScalingRow& row) const {
  return subject.on_cpu ? speed_up(row) : speed_up(row) * scaling.front().clones / row.clones;
}

}  // namespace tic
