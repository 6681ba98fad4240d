#include "data/image/antialiased_resize.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "data/image/resize_rows.h"

namespace tic {
namespace {

struct Filter {
  double radius;
  double (*weight_at)(double distance);
};

double triangle(double distance) { return std::max(1 - distance, 0.0); }

// Keys's cubic, with a = -0.5.
double cubic(double distance) {
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  if (distance < 2) return -0.5 * (((distance - 5) * distance + 8) * distance - 4);
  return 0;
}

double sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

double lanczos(double distance) { return distance < 3 ? sinc(distance) * sinc(distance / 3) : 0; }

double hamming(double distance) {
  return distance < 1 ? sinc(distance) * (0.54 + 0.46 * std::cos(std::numbers::pi * distance)) : 0;
}

double box(double /*distance*/) { return 1; }

Filter filter_of(Interpolation interpolation) {
  if (interpolation == Interpolation::kBicubic) return {2, cubic};
  if (interpolation == Interpolation::kLanczos) return {3, lanczos};
  if (interpolation == Interpolation::kHamming) return {1, hamming};
  if (interpolation == Interpolation::kBox) return {0.5, box};
  return {1, triangle};
}

// One axis of a picture, and the length that it is resized to.
class Axis {
 public:
  Axis(int64_t source_length, int64_t resized_length, Filter filter)
      : source_length_(source_length),
        resized_length_(resized_length),
        scale_(static_cast<double>(source_length) / resized_length),
        stretch_(std::max(scale_, 1.0)),
        filter_(filter) {}

  // For these positions of the resized axis. Those beyond its ends get no weight, and are padding.
  FilterWeights weights_at(std::span<const int64_t> positions) const {
    FilterWeights filters;
    for (const int64_t position : positions) {
      filters.length = std::max(filters.length, edge(position, 1) - edge(position, -1));
    }
    filters.weights.resize(positions.size() * filters.length);

    std::vector<double> exact;
    int32_t* weights = filters.weights.data();
    for (const int64_t position : positions) {
      const int64_t begin = edge(position, -1);
      const int64_t first = std::min(begin, source_length_ - filters.length);
      filters.firsts.push_back(static_cast<int32_t>(first));
      if (position >= 0 && position < resized_length_) {
        find_exact_weights(position, exact);
        write_normalized(exact, weights + (begin - first));
      }
      weights += filters.length;
    }
    return filters;
  }

 private:
  double centre(int64_t position) const {
    return (std::clamp<int64_t>(position, 0, resized_length_ - 1) + 0.5) * scale_;
  }

  // Where the filter begins, for a side of -1, or ends, for 1.
  int64_t edge(int64_t position, double side) const {
    const double nearest = centre(position) + side * filter_.radius * stretch_ + 0.5;
    return std::clamp<int64_t>(nearest, 0, source_length_);
  }

  void find_exact_weights(int64_t position, std::vector<double>& weights) const {
    weights.clear();
    for (int64_t source = edge(position, -1), end = edge(position, 1); source < end; ++source) {
      weights.push_back(filter_.weight_at(std::abs(source + 0.5 - centre(position)) / stretch_));
    }
  }

  static void write_normalized(std::span<const double> exact, int32_t* out) {
    const double total = std::accumulate(exact.begin(), exact.end(), 0.0);
    for (const double weight : exact) *out++ = std::lround(weight / total * (1 << kFractionBits));
  }

  int64_t source_length_;
  int64_t resized_length_;
  double scale_;    // Source pixels for each resized one.
  double stretch_;  // Shrinking widens the filter, which antialiases.
  Filter filter_;
};

// Pillow steps from centre to centre, and the rounding of that sum decides between two pixels.
FilterWeights nearest_weights(int64_t source_length, int64_t resized_length,
                              std::span<const int64_t> positions) {
  const double step = static_cast<double>(source_length) / resized_length;
  const int64_t last = std::clamp<int64_t>(std::ranges::max(positions), 0, resized_length - 1);
  std::vector<double> centres(last + 1, step);
  centres.front() = step / 2;
  std::partial_sum(centres.begin(), centres.end(), centres.begin());

  FilterWeights filters;
  filters.length = 1;
  for (const int64_t position : positions) {
    const int64_t inside = std::clamp<int64_t>(position, 0, last);
    filters.firsts.push_back(static_cast<int32_t>(centres[inside]));
    filters.weights.push_back(position == inside ? 1 << kFractionBits : 0);
  }
  return filters;
}

FilterWeights weights_along(int64_t source_length, int64_t resized_length,
                            Interpolation interpolation, std::span<const int64_t> positions) {
  if (interpolation == Interpolation::kNearest) {
    return nearest_weights(source_length, resized_length, positions);
  }
  return Axis(source_length, resized_length, filter_of(interpolation)).weights_at(positions);
}

std::vector<int64_t> positions_from(int64_t first, int64_t count, bool backwards = false) {
  std::vector<int64_t> positions(count);
  std::iota(positions.begin(), positions.end(), first);
  if (backwards) std::ranges::reverse(positions);
  return positions;
}

}  // namespace

Image resample_antialiased(const ImageView& image, const Resampling& resampling,
                           Interpolation interpolation) {
  const auto& [resized, window, mirror] = resampling;
  const FilterWeights rows = weights_along(image.size.height, resized.height, interpolation,
                                           positions_from(window.top, window.size.height));
  const FilterWeights columns =
      weights_along(image.size.width, resized.width, interpolation,
                    positions_from(window.left, window.size.width, mirror));

  // The horizontal pass, for the source rows that the window needs.
  Image result = black_image(window.size, image.channels);
  const int64_t row_length = result.row_length();
  const int64_t top = rows.firsts.front();
  const int64_t bottom = rows.firsts.back() + rows.length;
  const PaddedRows source(image);
  std::vector<uint8_t> narrowed((bottom - top) * row_length + kRowPadding);
  for (int64_t y = top; y < bottom; ++y) {
    filter_horizontal(source[y], image.channels, columns, &narrowed[(y - top) * row_length]);
  }

  for (int64_t y = 0; y < window.size.height; ++y) {
    filter_vertical(&narrowed[(rows.firsts[y] - top) * row_length], rows.weights_of(y),
                    std::span(result.row(y), row_length));
  }
  return result;
}

}  // namespace tic
