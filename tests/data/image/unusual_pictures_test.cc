#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "data/image/decode.h"
#include "data/image/upright.h"
#include "tests/data/image/pictures.h"
#include "tests/data/image/reference.h"
#include "tests/io/pictures/made_pictures.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

struct Picture {
  Size size;
  std::vector<uint8_t> levels;
};

// What EXIF's eight numbers make of the rows 1 2 3 and 4 5 6, from the figure in its standard.
const Picture kUpright[] = {{{2, 3}, {1, 2, 3, 4, 5, 6}}, {{2, 3}, {3, 2, 1, 6, 5, 4}},
                            {{2, 3}, {6, 5, 4, 3, 2, 1}}, {{2, 3}, {4, 5, 6, 1, 2, 3}},
                            {{3, 2}, {1, 4, 2, 5, 3, 6}}, {{3, 2}, {4, 1, 5, 2, 6, 3}},
                            {{3, 2}, {6, 3, 5, 2, 4, 1}}, {{3, 2}, {3, 6, 2, 5, 1, 4}}};

TEST(ExifRotation, GivesTheStandardsEightPictures) {
  for (int number = 1; number <= 8; ++number) {
    const Image image =
        upright({{2, 3}, 1, kUpright[0].levels}, exif_orientation(exif_bytes(number)));
    EXPECT_EQ(image.size, kUpright[number - 1].size) << number;
    EXPECT_EQ(image.levels, kUpright[number - 1].levels) << number;
  }
}

TEST(ExifRotation, TurnsAWidePictureAQuarterOnlyOnRequest) {
  const std::string jpeg =
      jpeg_with_exif(encode_jpeg(noise({150, 70}, 3, 0), {2, 2}, false), exif_bytes(6));
  const Image stored = decode_image({.bytes = jpeg}, 3);
  const Image turned = decode_image({.bytes = jpeg, .exif_rotation = true}, 3);
  ASSERT_EQ(stored.size, (Size{150, 70}));
  ASSERT_EQ(turned.size, (Size{70, 150}));
  for (int y = 0; y < 70; ++y) {
    for (int x = 0; x < 3 * 150; ++x) {
      ASSERT_EQ(turned.row(y)[x], stored.row(149 - x / 3)[3 * y + x % 3]);
    }
  }
}

TEST(ExifRotation, GivesACropThePixelsOfTheWhole) {
  const std::string png = read_file(reference_file("small.png"));
  expect_property([&] {
    const std::string exif = exif_bytes(any_between(1, 8));
    const std::string jpeg = encode_jpeg(noise(any_size(90), 3, 0), {2, 2}, /*progressive=*/false);
    const EncodedExample example{
        .bytes = *rc::gen::element(jpeg_with_exif(jpeg, exif), png_with_exif(png, exif)),
        .exif_rotation = true};
    const int channels = *rc::gen::element(1, 3);
    const Image image = decode_image(example, channels);
    RC_ASSERT(picture_size(example) == image.size);
    const Rect part = any_part_of(image.size);
    const auto choose_part = [&](Size /*picture*/) { return part; };
    RC_ASSERT(decode_image(example, channels, choose_part).levels == cropped(image, part).levels);
  });
}

#ifdef TIC_WITH_OPENCV

enum Photometric : uint32_t { kWhiteIsZero = 0, kGray = 1, kRgb = 2, kCmyk = 5 };

struct TiffLayout {
  Size size;
  Photometric photometric = kGray;
  uint32_t samples = 1;
  uint32_t bits = 8;
  std::map<int, uint32_t> more_tags;
};

// Uncompressed, in one strip.
std::string tiff(const TiffLayout& layout, const std::string& pixels) {
  std::map<int, uint32_t> tags = layout.more_tags;
  tags.insert({{256, layout.size.width},
               {257, layout.size.height},
               {258, layout.bits},
               {259, 1},
               {262, layout.photometric},
               {273, 8},
               {277, layout.samples},
               {278, layout.size.height},
               {279, pixels.size()}});
  return tiff_bytes(tags, ByteOrder::kBig, pixels);
}

std::vector<uint8_t> rgb_of(const std::string& file) { return decode_image({file}, 3).levels; }

TEST(Tiff, IsReadInEachKindOfColour) {
  const Size size{1, 2};
  EXPECT_THAT(rgb_of(tiff({size}, "\1\2")), ElementsAre(1, 1, 1, 2, 2, 2));
  EXPECT_THAT(rgb_of(tiff({size, kWhiteIsZero}, "\1\2")),
              ElementsAre(254, 254, 254, 253, 253, 253));
  EXPECT_THAT(rgb_of(tiff({size, kGray, 1, 16}, "\1\1\2\2")), ElementsAre(1, 1, 1, 2, 2, 2));
  const auto is_one_to_six = ElementsAre(1, 2, 3, 4, 5, 6);
  EXPECT_THAT(rgb_of(tiff({size, kRgb, 3}, "\1\2\3\4\5\6")), is_one_to_six);
  EXPECT_THAT(rgb_of(tiff({size, kRgb, 3, 16}, "\1\1\2\2\3\3\4\4\5\5\6\6")), is_one_to_six);
  EXPECT_THAT(rgb_of(tiff({size, kCmyk, 4}, "\xfe\xfd\xfc\0\xfb\xfa\xf9\0"s)), is_one_to_six);
  const std::map<int, uint32_t> with_alpha = {{338, 2}};
  EXPECT_THAT(rgb_of(tiff({size, kRgb, 4, 8, with_alpha}, "\1\2\3\x80\4\5\6\0"s)), is_one_to_six);
}

TEST(Tiff, IsTurnedOnceAndOnlyOnRequest) {
  for (uint32_t number = 1; number <= 8; ++number) {
    const std::string file = tiff({.size = {2, 3}, .more_tags = {{274, number}}}, "\1\2\3\4\5\6");
    EXPECT_EQ(decode_image({.bytes = file}, 1).levels, kUpright[0].levels) << number;
    EXPECT_EQ(decode_image({.bytes = file, .exif_rotation = true}, 1).levels,
              kUpright[number - 1].levels)
        << number;
  }
}

TEST(Tiff, IsRefusedFromItsHeaderIfItHasTooManyPixels) {
  for (const Size size : {Size{20'000, 30'000}, Size{UINT32_MAX, UINT32_MAX}}) {
    EXPECT_THAT([&] { rgb_of(tiff({size}, "")); }, fails_with("the limit is 250,000,000"));
  }
}

#endif

}  // namespace
}  // namespace tic
