#pragma once

#include <span>
#include <vector>

namespace tic {

// As TensorFlow makes them for TensorBoard: each bucket is a tenth wider than the one nearer zero,
// and a run of empty buckets is merged into one.
struct Histogram {
  double min = 0;
  double max = 0;
  double count = 0;
  double sum = 0;
  double sum_of_squares = 0;
  std::vector<double> limits;  // A bucket holds the values from the limit before up to its own.
  std::vector<double> counts;
};

// Leaves out the values that are not finite.
Histogram histogram_of(std::span<const float> values);

}  // namespace tic
