#include "tools/benchmark/spread.h"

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

}  // namespace tic
