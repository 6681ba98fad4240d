#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/named.h"
#include "data/image/auto_augment.h"
#include "data/image/random_erasing.h"
#include "data/image/resize.h"
#include "tests/data/image/distributions.h"

// Against what scripts/recorders/record_augmentation.py recorded.
namespace tic {
namespace {

Json torchvision(const std::string& key) { return recorded("augmentation/torchvision.json", key); }

Image recorded_image(const std::string& name) { return reference_image("../augmentation/" + name); }

// The original, and then the result of each edit.
Image picture_in(const Image& stack, int64_t number, const Json& edits = torchvision("edits")) {
  const int64_t height = stack.size.height / (1 + std::ssize(edits));
  return cropped(stack, {number * height, 0, {height, stack.size.width}});
}

TEST(ImageOperations, GivePillowsLevels) {
  for (const char* file : {"colour.npy", "gray.npy"}) {
    const Image stack = recorded_image(file);
    const Image original = picture_in(stack, 0);
    for (int64_t number = 1; const Json& edit : torchvision("edits")) {
      Image image = original;
      find_named(torchvision_operations(), edit[0].get<std::string>(), "")
          .apply(canvas_of(image), edit[1], {});
      EXPECT_EQ(image.levels, picture_in(stack, number++).levels) << edit << " on " << file;
    }
  }
}

TEST(TimmsRandAugment, GivesTimmsLevelsAtEachMagnitude) {
  const Json edits = recorded("augmentation/timm.json", "edits");
  const Image stack = recorded_image("timm.npy");
  const Image original = picture_in(stack, 0, edits);
  std::map<Json, std::set<std::vector<uint8_t>>> theirs;
  for (int64_t number = 1; const Json& edit : edits) {
    theirs[edit].insert(picture_in(stack, number++, edits).levels);
  }

  decltype(theirs) ours;
  Random random(0);
  for (const int magnitude : {4, 21}) {
    const Augmentation options{.rand_augment_ops = 600, .rand_augment_magnitude = 1.0 * magnitude};
    for (const Edit& edit : find_auto_augment("timm_rand").draw(options, original.size, random)) {
      Image image = original;
      edit.operation->apply(canvas_of(image), edit.amount,
                            {.is_bicubic = true, .fill = {124, 116, 104}});
      ours[Json::array({edit.operation->name, magnitude})].insert(image.levels);
    }
  }
  EXPECT_EQ(ours.size(), theirs.size());
  for (const auto& [edit, results] : theirs) EXPECT_EQ(ours[edit], results) << edit;
}

using Amounts = std::map<std::string, std::vector<double>>;

Amounts draw_amounts(const Augmentation& options, Size image, int samples) {
  const auto draw = find_auto_augment(options.auto_augment).draw;
  Random random(0);
  Amounts amounts;
  for (int i = 0; i < samples; ++i) {
    for (const auto& [operation, amount] : draw(options, image, random)) {
      // torchvision rounds the bits as it draws them, and we as we apply them.
      const bool is_whole = operation->name == "Posterize";
      amounts[std::string(operation->name)].push_back(is_whole ? std::rint(amount) : amount);
    }
  }
  return amounts;
}

void expect_draws_as_recorded(const std::string& policy) {
  const Json expected = torchvision(policy);
  const Amounts amounts = draw_amounts(
      {.auto_augment = policy}, {expected["height"], expected["width"]}, expected["samples"]);
  ASSERT_EQ(amounts.size(), expected["draws"].size());
  for (const auto& [name, ours] : amounts) {
    int64_t matched = 0;
    int64_t theirs = 0;
    for (const Json& row : expected["draws"].at(name)) {
      const double amount = row[0];
      const int times = row[1];
      const auto count =
          std::ranges::count_if(ours, [&](double x) { return std::abs(x - amount) < 1e-4; });
      EXPECT_NEAR(count, times, 5 * std::sqrt(2.0 * times)) << name << " by " << amount;
      matched += count;
      theirs += times;
    }
    EXPECT_EQ(matched, ours.size()) << name << " has amounts that torchvision never draws";
    EXPECT_NEAR(matched, theirs, 5 * std::sqrt(2.0 * theirs)) << name;
  }
}

TEST(RandAugment, DrawsAsTorchvisions) { expect_draws_as_recorded("rand"); }

TEST(TrivialAugment, DrawsAsTorchvisions) { expect_draws_as_recorded("trivial"); }

// A rotation has as many degrees as its magnitude.
TEST(RandAugment, VariesItsMagnitudeAndSkipsOperations) {
  const Amounts amounts = draw_amounts({.auto_augment = "rand",
                                        .rand_augment_ops = 4,
                                        .rand_augment_magnitude = 21,
                                        .rand_augment_deviation = 1.5,
                                        .rand_augment_prob = 0.5},
                                       {32, 32}, 14000);
  std::vector<double> degrees;
  for (const double amount : amounts.at("Rotate")) degrees.push_back(std::abs(amount));
  EXPECT_NEAR(degrees.size(), 2000, 200);
  EXPECT_NEAR(mean_of(degrees), 21, 0.15);
  EXPECT_NEAR(share_below(degrees, 21 - 1.5), 0.159, 0.04);
  EXPECT_NEAR(share_below(degrees, 21 + 3), 0.977, 0.015);
}

TEST(RandomErasing, IsDistributedAsTorchvisions) {
  const auto draw = [](Size image, Random& random) {
    return random_patch(image, random).value_or(whole(image));
  };
  expect_crops_as_recorded(draw, torchvision("patches"));
}

TEST(CropOfGivenArea, IsDistributedAsTorchvisions) {
  expect_crops_as_recorded(drawing(torchvision_random_crop, {.min_area = 0.35, .max_area = 0.8}),
                           torchvision("crops_of_35_to_80_percent"));
}

TEST(RectangularInput, IsCroppedAtRandomInItsOwnProportions) {
  const auto draw = [](Size picture, Random& random) {
    return find_preprocessing("torchvision").training_framing(picture, {48, 96}, random).crop;
  };
  expect_crops_as_recorded(draw, torchvision("crops_twice_as_wide"));
}

TEST(RectangularInput, IsEvaluatedAsInTimm) {
  const Image picture = picture_in(recorded_image("colour.npy"), 0);
  const Preprocessing& timm = find_preprocessing("timm");
  for (const char* file : {"timm.8x14.npy", "timm.14x7.npy"}) {
    const Image expected = recorded_image(file);
    const Framing framing =
        timm.evaluation_framing(picture.size, expected.size, timm.crop_fraction);
    std::vector<uint8_t> levels(expected.levels.size());
    resample(view_of(picture, framing.crop), framing.resampling, timm.interpolation, levels);
    EXPECT_EQ(levels, expected.levels) << file;
  }
}

}  // namespace
}  // namespace tic
