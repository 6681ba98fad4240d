#pragma once

#include <cstdint>
#include <optional>

namespace tic {

// For one class. A ratio whose denominator is zero is nullopt.
struct ClassCounts {
  int64_t examples = 0;
  int64_t predictions = 0;
  int64_t correct = 0;

  std::optional<double> precision() const { return ratio(correct, predictions); }
  std::optional<double> recall() const { return ratio(correct, examples); }
  std::optional<double> f1() const { return ratio(2 * correct, examples + predictions); }

  static std::optional<double> ratio(int64_t part, int64_t whole) {
    return whole > 0 ? std::optional(static_cast<double>(part) / whole) : std::nullopt;
  }
};

}  // namespace tic
