#include "base/statistics.h"

#include <cmath>

namespace tic {

// Measured from the first, so that equal values have exactly their own mean.
std::optional<double> mean_of(std::span<const double> values) {
  if (values.empty()) return std::nullopt;
  double sum = 0;
  for (const double value : values) sum += value - values.front();
  return values.front() + sum / values.size();
}

std::optional<double> sample_deviation_of(std::span<const double> values) {
  if (values.size() < 2) return std::nullopt;
  const double mean = *mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (values.size() - 1));
}

}  // namespace tic
