#pragma once

#include <cstddef>
#include <vector>

namespace tic {

// One logged value, or a stretch of them.
struct CurvePoint {
  double step;
  double epoch;
  double mean;
  double low;
  double high;
};

using Curve = std::vector<CurvePoint>;

// At most `max_points` points, which is 3 or more. The first and the last stay as they are. The
// others are merged with their neighbours, so a spike stays in some point's `high`.
Curve thinned(const Curve& curve, size_t max_points);

}  // namespace tic
