#include "tools/benchmark/measurements.h"

namespace tic {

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
