#include "data/image/resize.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <utility>
#include <vector>

#include "tests/data/image/pictures.h"
#include "tests/data/image/reference.h"
#include "tests/support/property.h"

namespace tic {
namespace {

using enum Interpolation;

template <typename Level>
std::vector<Level> resampled(const Image& image, const Resampling& resampling,
                             Interpolation interpolation = kTensorFlow) {
  std::vector<Level> out(resampling.window.size.area() * image.channels, 77);
  resample(image, resampling, interpolation, out);
  return out;
}

Image any_image() { return noise(any_size(30), *rc::gen::element(1, 3), any_between(0, 1000)); }

Interpolation any_interpolation() { return *rc::gen::element(kTensorFlow, kBilinear, kBicubic); }

Resampling any_resampling() {
  return {.resized = any_size(50),
          .window = {any_between(-10, 20), any_between(-10, 20), any_size(40)},
          .mirror = *rc::gen::arbitrary<bool>()};
}

TEST(Resize, MatchesTensorFlow) {
  for (const auto& row : reference("resize")) {
    const Image image = reference_image(row["file"].get<std::string>() + ".c3.npy");
    const Size size{row["height"], row["width"]};
    const Tensor expected = read_npy(reference_file(row["output"]));
    EXPECT_THAT(expected.values<float>(),
                testing::Pointwise(testing::FloatNear(row["tolerance"]),
                                   resampled<float>(image, {size, whole(size)})));
  }
}

TEST(Resize, MatchesPillowLevelForLevel) {
  for (const auto& row : torch_reference("resize")) {
    SCOPED_TRACE(row["output"].get<std::string>());
    const Image expected = reference_image(row["output"]);
    EXPECT_EQ(
        resampled<uint8_t>(reference_image(row["pixels"]), {expected.size, whole(expected.size)},
                           row["filter"] == "bicubic" ? kBicubic : kBilinear),
        expected.levels);
  }
}

TEST(Resize, ToTheSameSizeChangesNothing) {
  expect_property([] {
    const Image image = any_image();
    RC_ASSERT(resampled<float>(image, {image.size, whole(image.size)}, any_interpolation()) ==
              std::vector<float>(image.levels.begin(), image.levels.end()));
  });
}

TEST(Resize, AWindowShowsThatPartOfTheWholeAndZerosBeyondIt) {
  expect_property([] {
    const Image image = any_image();
    const auto [resized, window, mirror] = any_resampling();
    const Interpolation interpolation = any_interpolation();
    const std::vector<float> all =
        resampled<float>(image, {resized, whole(resized)}, interpolation);
    std::vector<float> expected;
    for (int64_t y = window.top; y < window.bottom(); ++y) {
      for (int64_t column = 0; column < window.size.width; ++column) {
        const int64_t x = mirror ? window.right() - 1 - column : window.left + column;
        const bool inside = y >= 0 && y < resized.height && x >= 0 && x < resized.width;
        for (int c = 0; c < image.channels; ++c) {
          expected.push_back(inside ? all[(y * resized.width + x) * image.channels + c] : 0);
        }
      }
    }
    RC_ASSERT(resampled<float>(image, {resized, window, mirror}, interpolation) == expected);
  });
}

TEST(Resize, GivesTheSameBitsWithEachSimdTarget) {
  expect_property([] {
    const Image image = any_image();
    const Resampling resampling = any_resampling();
    const Interpolation interpolation = any_interpolation();
    const auto both_kinds = [&] {
      return std::pair(resampled<float>(image, resampling, interpolation),
                       resampled<uint8_t>(image, resampling, interpolation));
    };
    const auto with_the_best = both_kinds();
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const auto with_this = both_kinds();
      hwy::SetSupportedTargetsForTest(0);
      RC_ASSERT(with_this == with_the_best);
    }
  });
}

TEST(Resize, BytesAreTheNearestToTheFloats) {
  expect_property([] {
    const Image image = any_image();
    const Resampling resampling = any_resampling();
    const std::vector<float> exact = resampled<float>(image, resampling);
    const std::vector<uint8_t> bytes = resampled<uint8_t>(image, resampling);
    for (size_t i = 0; i < exact.size(); ++i) RC_ASSERT(std::abs(bytes[i] - exact[i]) < 0.5001F);
  });
}

TEST(Resize, ReachesTheFarEndOfAHugeEnlargement) {
  const Image image{{1, 2}, 1, {10, 20}};
  const Size resized{1'000'000, 10'000'000'000};
  const Rect corner{resized.height - 1, resized.width - 2, {1, 3}};
  for (const Interpolation interpolation : {kTensorFlow, kBilinear}) {
    EXPECT_THAT(resampled<uint8_t>(image, {resized, corner}, interpolation),
                testing::ElementsAre(20, 20, 0));
  }
}

}  // namespace
}  // namespace tic
