#include "data/image/box_augmentation.h"

#include <gmock/gmock.h>

#include "tests/support/property.h"

namespace tic {
namespace {

std::vector<uint8_t> retouched(std::vector<uint8_t> levels, Retouch::Kind kind, float amount) {
  Random random(1);
  const Canvas canvas{{1, std::ssize(levels) / 3}, 3, levels};
  apply_retouch({kind, 1, amount, amount}, canvas, {}, random);
  return levels;
}

// Worked out by hand, from TensorFlow's definitions.
TEST(BoxAugmentation, ChangesColours) {
  using enum Retouch::Kind;
  using testing::ElementsAre;
  const std::vector<uint8_t> two = {200, 100, 0, 100, 100, 240};
  EXPECT_THAT(retouched(two, kBrightness, 0.2F), ElementsAre(251, 151, 51, 151, 151, 255));
  EXPECT_THAT(retouched(two, kContrast, 0.5F), ElementsAre(175, 100, 60, 125, 100, 180));
  EXPECT_THAT(retouched(two, kSaturation, 0.5F), ElementsAre(200, 150, 100, 170, 170, 240));
  EXPECT_THAT(retouched(two, kHue, 1.0F / 3), ElementsAre(0, 200, 100, 240, 100, 100));
  EXPECT_THAT(retouched(two, kGray, 0), ElementsAre(118, 118, 118, 116, 116, 116));
}

TEST(BoxAugmentation, KeepsABoxOnItsPixelsThroughFlipsAndTurns) {
  expect_property([](const std::vector<bool>& turns) {
    constexpr int kSide = 8;
    const auto picture_of = [](Box box) {
      std::vector<uint8_t> levels(kSide * kSide * 3);
      for (int y = std::lround(box.ymin * kSide); y < box.ymax * kSide; ++y) {
        std::fill_n(&levels[(y * kSide + std::lround(box.xmin * kSide)) * 3],
                    std::lround(box.width() * kSide) * 3, 255);
      }
      return levels;
    };
    LabelledBox object{{0.125F, 0.25F, 0.375F, 0.875F}};
    std::vector<uint8_t> levels = picture_of(object.box);
    Random random(1);
    for (const bool turn : turns) {
      apply_retouch({turn ? Retouch::Kind::kTurnLeft : Retouch::Kind::kFlipVertically},
                    {{kSide, kSide}, 3, levels}, {&object, 1}, random);
      RC_ASSERT(levels == picture_of(object.box));
    }
  });
}

}  // namespace
}  // namespace tic
