#include "data/image/preprocessing.h"

#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include "data/image/random_crop.h"
#include "tests/data/image/distributions.h"
#include "tests/data/image/pictures.h"
#include "tests/data/image/reference.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

bool lies_inside(Rect part, Size size) {
  return part.top >= 0 && part.left >= 0 && part.bottom() <= size.height &&
         part.right() <= size.width && part.size.height > 0 && part.size.width > 0;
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

TEST(RandomCrop, IsDistributedAsTensorFlows) {
  expect_crops_as_recorded(drawing(random_crop), reference("random_crop"));
}

TEST(RandomCrop, IsDistributedAsTorchvisions) {
  expect_crops_as_recorded(drawing(torchvision_random_crop), torch_reference("random_crop"));
}

}  // namespace
}  // namespace tic
