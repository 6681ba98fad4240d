#pragma once

#include <vector>

namespace tic {

// Where repeated measurements lie. A few stray ones move none of the three.
struct Spread {
  double median = 0;
  double low = 0;   // The 10th percentile.
  double high = 0;  // The 90th.
  int count = 0;
};

// Of one or more values. Percentiles are interpolated.
Spread spread_of(std::vector<double> values);

}  // namespace tic
