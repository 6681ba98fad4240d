#pragma once

#include <optional>
#include <span>

namespace tic {

// Nothing, for no values.
std::optional<double> mean_of(std::span<const double> values);

// Nothing, for fewer than two.
std::optional<double> sample_deviation_of(std::span<const double> values);

}  // namespace tic
