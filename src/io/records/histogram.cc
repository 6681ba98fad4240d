#include "io/records/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace tic {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

std::vector<double> tensorflows_limits() {
  std::vector<double> positive = {1e-12};
  while (positive.back() * 1.1 < 1e20) positive.push_back(positive.back() * 1.1);
  positive.push_back(kLargest);

  std::vector<double> limits = {0};
  for (const double limit : positive) limits.insert(limits.end(), {-limit, limit});
  std::ranges::sort(limits);
  return limits;
}

// A model has up to a hundred million values, too many for a binary search each. Floats that share
// their leading bits lie within two buckets, so a table gives the first and a comparison the rest.
class Buckets {
 public:
  Buckets() {
    for (uint32_t leading = 0; leading < first_.size(); ++leading) {
      const uint32_t bits = leading << kTrailingBits;
      const float least = std::min(std::bit_cast<float>(bits),
                                   std::bit_cast<float>(bits | ((1U << kTrailingBits) - 1)));
      first_[leading] = std::ranges::upper_bound(limits_, least) - limits_.begin();
    }
  }

  const std::vector<double>& limits() const { return limits_; }

  size_t of(float finite) const {
    size_t bucket = first_[std::bit_cast<uint32_t>(finite) >> kTrailingBits];
    while (finite >= limits_[bucket]) ++bucket;
    return bucket;
  }

 private:
  static constexpr int kTrailingBits = 16;

  std::vector<double> limits_ = tensorflows_limits();
  std::vector<uint16_t> first_ = std::vector<uint16_t>(1U << (32 - kTrailingBits));
};

}  // namespace

Histogram histogram_of(std::span<const float> values) {
  static const Buckets buckets;
  std::vector<int64_t> counts(buckets.limits().size());
  Histogram histogram{.min = kLargest, .max = -kLargest};
  for (const float value : values) {
    if (!std::isfinite(value)) continue;
    const double wide = value;
    histogram.min = std::min(histogram.min, wide);
    histogram.max = std::max(histogram.max, wide);
    histogram.sum += wide;
    histogram.sum_of_squares += wide * wide;
    ++counts[buckets.of(value)];
  }

  for (size_t k = 0; k < counts.size(); ++k) {
    const bool merges_with_next = k + 1 < counts.size() && counts[k] == 0 && counts[k + 1] == 0;
    if (merges_with_next) continue;
    histogram.limits.push_back(buckets.limits()[k]);
    histogram.counts.push_back(counts[k]);
    histogram.count += counts[k];
  }
  return histogram;
}

}  // namespace tic
