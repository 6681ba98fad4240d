#include "data/datasets/choose_levels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "base/log.h"
#include "base/process/activity.h"
#include "data/datasets/shared_dataset.h"
#include "data/image/alpha.h"
#include "data/image/decode.h"

namespace tic {
namespace {

// The sample is taken in passes over the whole split. A split of 8 bits needs only the first.
constexpr int64_t kPicturesPerPass = 32;
constexpr int64_t kMostPasses = 8;
constexpr int64_t kEnoughPixels = 100'000'000;  // No further pass starts after so many.

constexpr int64_t kMostBlocksPerSide = 128;

// The shares at each end that may lie outside the range.
constexpr double kOutlyingBlocks = 0.001;
constexpr double kOutlyingPictures = 0.02;

// A wider range is that of ordinary photos, whose brightness should stay as it is.
constexpr int kWidestNarrowRange = 1 << 14;

int lowest_but_for(double share, std::vector<int>& levels) {
  const auto nth = levels.begin() + static_cast<int64_t>(share * levels.size());
  std::ranges::nth_element(levels, nth);
  return *nth;
}

int highest_but_for(double share, std::vector<int>& levels) {
  const auto nth = levels.end() - 1 - static_cast<int64_t>(share * levels.size());
  std::ranges::nth_element(levels, nth);
  return *nth;
}

// Of the 3 x 3 pixels from there on, which a few bad pixels or a bad line do not move.
int median_of_block(const DeepImage& image, int64_t top, int64_t left, int channel) {
  std::array<int, 9> levels{};
  for (int i = 0; i < std::ssize(levels); ++i) {
    const int64_t y = std::min(top + i / 3, image.size.height - 1);
    const int64_t x = std::min(left + i % 3, image.size.width - 1);
    levels[i] = image.row(y)[x * image.channels + channel];
  }
  std::ranges::nth_element(levels, levels.begin() + 4);
  return levels[4];
}

bool is_hidden_block(const DeepImage& image, int64_t top, int64_t left) {
  return has_alpha(image.channels) && median_of_block(image, top, left, image.channels - 1) == 0;
}

std::vector<int> block_medians(const DeepImage& image) {
  const auto step_along = [](int64_t side) {
    return std::max<int64_t>(3, side / kMostBlocksPerSide);
  };
  const auto [height, width] = image.size;
  const int colours = image.channels - (has_alpha(image.channels) ? 1 : 0);
  std::vector<int> medians;
  for (int64_t top = 0; top == 0 || top + 3 <= height; top += step_along(height)) {
    for (int64_t left = 0; left == 0 || left + 3 <= width; left += step_along(width)) {
      if (is_hidden_block(image, top, left)) continue;
      for (int colour = 0; colour < colours; ++colour) {
        medians.push_back(median_of_block(image, top, left, colour));
      }
    }
  }
  return medians;
}

class RangeEstimator {
 public:
  void add(const DeepImage& image) {
    pixels_ += image.size.area();
    std::vector<int> medians = block_medians(image);
    if (medians.empty()) return;
    lows_.push_back(lowest_but_for(kOutlyingBlocks, medians));
    highs_.push_back(highest_but_for(kOutlyingBlocks, medians));
    const auto [least, most] = std::ranges::minmax(image.levels);
    extremes_ = {std::min<int>(extremes_.low, least), std::max<int>(extremes_.high, most)};
  }

  bool wants_more() const { return pixels_ > 0 && pixels_ < kEnoughPixels; }

  LevelRange estimate() {
    if (lows_.empty()) return {};
    LevelRange range{lowest_but_for(kOutlyingPictures, lows_),
                     highest_but_for(kOutlyingPictures, highs_)};
    // On a flat ground, thin lines and specks are the subject and no fault of the sensor.
    if (range.low >= range.high) range = extremes_;
    const bool is_narrow = range.low < range.high && range.high - range.low < kWidestNarrowRange;
    return is_narrow ? range : LevelRange();
  }

 private:
  std::vector<int> lows_;  // One for each picture.
  std::vector<int> highs_;
  LevelRange extremes_{.low = UINT16_MAX, .high = 0};
  int64_t pixels_ = 0;
};

// Passes over bad examples, which are reported when the stream comes to them.
template <typename Visit>
void visit_sample(const Dataset& dataset, int64_t pass, const Visit& visit) {
  const int64_t count = std::min(dataset.size(), kPicturesPerPass * kMostPasses);
  const int64_t passes = (count + kPicturesPerPass - 1) / kPicturesPerPass;
  for (int64_t i = pass; pass < passes && i < count; i += passes) {
    const int64_t index = i * dataset.size() / count;
    const Activity activity("measuring the levels of example", index);
    EncodedExample example;
    try {
      example = dataset.read(index);
    } catch (const BadExample&) {
      continue;
    }
    try {
      visit(example);
    } catch (const Error&) {
      continue;
    }
  }
}

LevelRange range_used_by(const Dataset& dataset) {
  RangeEstimator estimator;
  for (int64_t pass = 0; pass == 0 || (pass < kMostPasses && estimator.wants_more()); ++pass) {
    visit_sample(dataset, pass, [&](const EncodedExample& example) {
      if (const std::optional<DeepImage> image = decode_deep_image(example)) estimator.add(*image);
    });
  }
  return estimator.estimate();
}

bool has_transparent_pictures(const Dataset& dataset) {
  bool is_found = false;
  visit_sample(dataset, /*pass=*/0, [&](const EncodedExample& example) {
    is_found = is_found || is_transparent(example);
  });
  return is_found;
}

}  // namespace

LevelOptions choose_levels(LevelOptions options, const Dataset& training) {
  if (!options.range) {
    options.range = range_used_by(training);
    if (options.range != LevelRange()) {
      log_info("The 16-bit pictures use the levels {} to {}", options.range->low,
               options.range->high);
    }
  }
  if (!options.composite_alpha) {
    options.composite_alpha = !drops_alpha(training.info()) || !has_transparent_pictures(training);
  }
  return options;
}

}  // namespace tic
