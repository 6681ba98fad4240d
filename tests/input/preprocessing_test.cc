#include "input/preprocessing.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "input/random_crop.h"
#include "tests/input/pictures.h"
#include "tests/input/reference.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

bool lies_inside(Rect part, Size size) {
  return part.top >= 0 && part.left >= 0 && part.bottom() <= size.height &&
         part.right() <= size.width && part.size.height > 0 && part.size.width > 0;
}

TEST(Preprocessing, IsFoundByTheNameOfAModel) {
  for (const char* name :
       {"inception", "inception_resnet_v2", "mobilenet_v1_025", "nasnet_large", "pnasnet_mobile"}) {
    EXPECT_EQ(find_preprocessing(name).name, "inception");
  }
  for (const char* name : {"vgg", "vgg_16", "resnet_v2_50"}) {
    EXPECT_EQ(find_preprocessing(name).name, "vgg");
  }
  EXPECT_EQ(find_preprocessing("resnet50").name, "torchvision");
}

TEST(Preprocessing, AnUnknownNameGetsTheNearest) {
  EXPECT_THAT([] { find_preprocessing("incepton"); },
              fails_with("--preprocessing_name=incepton", "Did you mean inception?"));
}

TEST(Preprocessing, FramesAnyPictureAtAnySize) {
  expect_property([] {
    const Preprocessing& preprocessing =
        all_preprocessings()[any_between(0, all_preprocessings().size() - 1)];
    const Size picture{any_between(1, *rc::gen::element(1, 40, 60000)),
                       any_between(1, *rc::gen::element(1, 40, 60000))};
    const Size output = any_size(700);
    const bool may_pad = preprocessing.name == "cifarnet" || preprocessing.name == "lenet";
    Random random(any_between(0, 1000));
    for (const auto& [crop, resampling] :
         {preprocessing.evaluation_framing(picture, output, preprocessing.crop_fraction),
          preprocessing.training_framing(picture, output, random)}) {
      RC_ASSERT(lies_inside(crop, picture));
      RC_ASSERT(resampling.window.size == output);
      if (!may_pad) RC_ASSERT(lies_inside(resampling.window, resampling.resized));
    }
  });
}

std::set<int64_t> cifarnet_offsets(int64_t length, int64_t side) {
  const Preprocessing& cifarnet = find_preprocessing("cifarnet");
  Random random(0);
  std::set<int64_t> offsets;
  for (int i = 0; i < 500; ++i) {
    offsets.insert(
        cifarnet.training_framing({length, length}, {side, side}, random).resampling.window.top);
  }
  return offsets;
}

TEST(Preprocessing, CifarnetShiftsByUpToFourPixels) {
  EXPECT_THAT(cifarnet_offsets(32, 32), testing::ElementsAre(-4, -3, -2, -1, 0, 1, 2, 3, 4));
}

TEST(Preprocessing, CifarnetShiftsASmallPictureAboutTheCentre) {
  EXPECT_THAT(cifarnet_offsets(20, 30), testing::ElementsAre(-9, -8, -7, -6, -5, -4, -3, -2, -1));
}

TEST(Colour, JitterMatchesTensorFlow) {
  for (const auto& row : reference("colour")) {
    const Image image = reference_image(row["file"].get<std::string>() + ".c3.npy");
    const formulas::Jitter jitter{.brightness = 255 * row["brightness_delta"].get<float>(),
                                  .saturation = row["saturation_factor"]};
    const std::vector<float> levels(image.levels.begin(), image.levels.end());
    std::vector<float> jittered;
    for (size_t i = 0; i < levels.size(); i += 3) {
      const auto [r, g, b] =
          formulas::jitter_pixel({levels[i], levels[i + 1], levels[i + 2]}, jitter);
      jittered.insert(jittered.end(), {r / 255, g / 255, b / 255});
    }
    const Tensor expected = read_npy(reference_file(row["output"]));
    EXPECT_THAT(expected.values<float>(),
                testing::Pointwise(testing::FloatNear(row["tolerance"]), jittered));
  }
}

using Measures = std::map<std::string, std::vector<double>>;

Measures measure_crops(RandomCrop draw, Size picture, int count) {
  const double height = picture.height;
  const double width = picture.width;
  Random random(0);
  Measures measures;
  for (int i = 0; i < count; ++i) {
    const Rect crop = draw(picture, {}, random);
    measures["area_fraction"].push_back(crop.size.area() / (height * width));
    measures["width_over_height"].push_back(1.0 * crop.size.width / crop.size.height);
    measures["centre_y"].push_back((crop.top + crop.bottom()) / (2 * height));
    measures["centre_x"].push_back((crop.left + crop.right()) / (2 * width));
    measures["whole_image_share"].push_back(crop == whole(picture));
    measures["short_crop_touches_bottom_share"].push_back(crop.top > 0 && crop.bottom() == height);
  }
  return measures;
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / values.size();
}

double share_below(const std::vector<double>& values, double limit) {
  return 1.0 * std::ranges::count_if(values, [&](double x) { return x < limit; }) / values.size();
}

// The recorded figures have four significant digits.
constexpr double kRounding = 5e-4;

// Five standard errors of the difference between two samples of `count`.
double allowance(double deviation, int count) { return 5 * deviation * std::sqrt(2.0 / count); }

double share_allowance(double share, int count) {
  return allowance(std::sqrt(share * (1 - share)), count);
}

void expect_distribution(const std::vector<double>& values, const nlohmann::json& expected) {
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

void expect_crops_as_recorded(RandomCrop draw, const Json& rows) {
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

TEST(RandomCrop, IsDistributedAsTensorFlows) {
  expect_crops_as_recorded(random_crop, reference("random_crop"));
}

TEST(RandomCrop, IsDistributedAsTorchvisions) {
  expect_crops_as_recorded(torchvision_random_crop, torch_reference("random_crop"));
}

}  // namespace
}  // namespace tic
