#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "data/image/random_crop.h"
#include "tests/data/image/reference.h"

// Holds random rectangles against the recorded statistics of a peer's.
namespace tic {

using DrawRect = std::function<Rect(Size picture, Random& random)>;

inline DrawRect drawing(RandomCrop crop, const CropRequest& request = {}) {
  return [=](Size picture, Random& random) { return crop(picture, request, random); };
}

using Measures = std::map<std::string, std::vector<double>>;

inline Measures measure_crops(const DrawRect& draw, Size picture, int count) {
  const double height = picture.height;
  const double width = picture.width;
  Random random(0);
  Measures measures;
  for (int i = 0; i < count; ++i) {
    const Rect crop = draw(picture, random);
    measures["area_fraction"].push_back(crop.size.area() / (height * width));
    measures["width_over_height"].push_back(1.0 * crop.size.width / crop.size.height);
    measures["centre_y"].push_back((crop.top + crop.bottom()) / (2 * height));
    measures["centre_x"].push_back((crop.left + crop.right()) / (2 * width));
    measures["whole_image_share"].push_back(crop == whole(picture));
    measures["short_crop_touches_bottom_share"].push_back(crop.top > 0 && crop.bottom() == height);
  }
  return measures;
}

inline double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / values.size();
}

inline double share_below(const std::vector<double>& values, double limit) {
  return 1.0 * std::ranges::count_if(values, [&](double x) { return x < limit; }) / values.size();
}

// The recorded figures have four significant digits.
constexpr double kRounding = 5e-4;

// Five standard errors of the difference between two samples of `count`.
inline double allowance(double deviation, int count) {
  return 5 * deviation * std::sqrt(2.0 / count);
}

inline double share_allowance(double share, int count) {
  return allowance(std::sqrt(share * (1 - share)), count);
}

inline void expect_distribution(const std::vector<double>& values, const nlohmann::json& expected) {
  const int count = std::ssize(values);
  EXPECT_NEAR(mean_of(values), expected["mean"], allowance(expected["std"], count) + kRounding);
  const std::vector<double> levels = reference("quantile_levels");
  // The least and the greatest value of a sample are too unsteady to compare.
  for (size_t i = 1; i + 1 < levels.size(); ++i) {
    const double quantile = expected["quantiles"][i];
    const double allowed = share_allowance(levels[i], count);
    EXPECT_LE(share_below(values, quantile - kRounding), levels[i] + allowed);
    EXPECT_GE(share_below(values, quantile + kRounding), levels[i] - allowed);
  }
}

inline void expect_crops_as_recorded(const DrawRect& draw, const Json& rows) {
  for (const auto& row : rows) {
    const int count = row["samples"];
    for (const auto& [name, values] : measure_crops(draw, {row["height"], row["width"]}, count)) {
      SCOPED_TRACE(name + " on " + row["width"].dump() + " x " + row["height"].dump());
      if (name.ends_with("_share")) {
        // A share recorded as zero may still come up once.
        EXPECT_NEAR(mean_of(values), row[name], share_allowance(row[name], count) + 1.0 / count);
      } else {
        expect_distribution(values, row[name]);
      }
    }
  }
}

}  // namespace tic
