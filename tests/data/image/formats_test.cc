#include <gmock/gmock.h>

#include <numeric>
#include <string>
#include <vector>

#include "data/image/decode.h"
#include "tests/data/image/made_levels.h"
#include "tests/data/image/pictures.h"
#include "tests/support/matchers.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

constexpr LevelMapping kCompositing{.composites_alpha = true};

std::string recorded_picture(const std::string& name) {
  return read_file(test_data("pictures/" + name));
}

std::vector<uint8_t> grays_of(const std::string& file, LevelMapping levels = {}) {
  return decode_image({.bytes = file, .levels = levels}, 1).levels;
}

MadePicture row_of(const std::vector<int>& levels, int channels = 1) {
  return {{1, std::ssize(levels) / channels}, channels, 16, [=](int /*y*/, int x, int channel) {
            return levels[x * channels + channel];
          }};
}

TEST(Netpbm, IsReadAsBytesOrAsText) {
  for (const std::string file :
       {"P5 2 1 255 \n ", "P5\n# by GIMP\n2 1\n255\n\n ", "P5\r\n2 1\r\n255\r\n\n ",
        "P5\t2#c\n1 255#c\n\n ", "P2\n2 1\n255\n10 # c\n32", "P2\r\n2 1\r\n255\r\n010\r\n32\r\n"}) {
    EXPECT_THAT(grays_of(file), ElementsAre(10, 32)) << file;
  }
  for (const std::string file : {"P6 2 1 255\n\1\2\3\4\5\6", "P3 1 2 255 1 2 3 4 5 6\n"}) {
    EXPECT_THAT(decode_image({file}, 3).levels, ElementsAre(1, 2, 3, 4, 5, 6)) << file;
  }
  for (const std::string file : {"P4 2 2\n\x80\x40", "P1 2 2\n10 0\n1"}) {
    EXPECT_THAT(grays_of(file), ElementsAre(0, 255, 255, 0)) << file;
  }
}

TEST(Netpbm, TakesTheMaxvalAsWhite) {
  EXPECT_THAT(grays_of("P5 4 1 15\n\0\5\17\20"s), ElementsAre(0, 85, 255, 255));
  EXPECT_THAT(grays_of("P5 3 1 4095\n\0\0\x08\0\x0f\xff"s), ElementsAre(0, 128, 255));
  EXPECT_THAT(decode_deep_image({"P2 3 1 1000 0 200 1000"})->levels, ElementsAre(0, 13107, 65535));
  EXPECT_FALSE(decode_deep_image({"P2 1 1 255 0"}));
}

TEST(Netpbm, IsRefusedWithTheReason) {
  EXPECT_THAT([] { grays_of("P5 2 2 255\nabc"); }, fails_with("cut short"));
  EXPECT_THAT([] { grays_of("P2 2 1 255 7  "); }, fails_with("cut short"));
  EXPECT_THAT([] { grays_of("P6 15000 15000 65535\n"); }, fails_with("cut short"));
  EXPECT_THAT([] { grays_of("P2 2 1 255 7 -1"); }, fails_with("a number should be"));
  EXPECT_THAT([] { grays_of("P5 1 1 0\na"); }, fails_with("maxval is 0"));
  EXPECT_THAT([] { grays_of("P5 50000 60000 255\n"); }, fails_with("250,000,000"));
  EXPECT_THAT([] { grays_of("P5 is a note"); }, fails_with("not a JPEG"));
}

TEST(DeepPicture, IsSpreadOverTheRangeInEachFormat) {
  const MadePicture picture = row_of({0, 999, 1000, 1003, 1004, 1512, 2023, 65535});
  std::vector<std::string> files = {picture.png(), picture.netpbm()};
#ifdef TIC_WITH_OPENCV
  files.push_back(picture.tiff());
#endif
  for (const std::string& file : files) {
    EXPECT_THAT(grays_of(file, {{1000, 2023}}), ElementsAre(0, 0, 0, 0, 1, 128, 255, 255));
    EXPECT_THAT(grays_of(file), ElementsAre(0, 3, 3, 3, 3, 5, 7, 255));
  }
  EXPECT_THAT(grays_of("P5 1 1 255\n\7", {{1000, 2023}}), ElementsAre(7));
}

TEST(DeepPicture, IsScaledBeforeItIsComposited) {
  const std::string png = row_of({4095, 65535, 0, 65535, 0, 0}, /*channels=*/2).png();
  EXPECT_THAT(grays_of(png, {{0, 4095}, true}), ElementsAre(255, 0, 128));
  EXPECT_THAT(grays_of(png, {{0, 4095}, false}), ElementsAre(255, 0, 0));
}

TEST(DeepPicture, IsTurnedAndShrunkWithAllItsBits) {
  const std::string png = png_with_exif(row_of({300, 601, 900}).png(), exif_bytes(8));
  const DeepImage turned = decode_deep_image({.bytes = png, .exif_rotation = true}).value();
  EXPECT_EQ(turned.size, (Size{3, 1}));
  EXPECT_THAT(turned.levels, ElementsAre(900, 601, 300));
  EXPECT_THAT(shrunk(turned, {2, 1}).levels, ElementsAre(800, 400));
  EXPECT_THAT(shrunk({{1, 3}, 1, turned.levels}, {1, 2}).levels, ElementsAre(800, 400));
}

TEST(TransparentPicture, ShowsDarkAndLightInk) {
  std::vector<std::string> names = {"ink.png", "ink_gray.png", "ink_palette.png"};
#ifdef TIC_WITH_OPENCV
  names.insert(names.end(),
               {"ink.webp", "ink_lossless.webp", "ink.tif", "ink_gray.tif", "ink_multiplied.tif"});
#endif
#ifdef TIC_WITH_HEIF
  names.insert(names.end(), {"ink.heic", "ink.avif"});
#endif
  // The last is a fifth of the way from gray to white.
  constexpr int kBands[] = {128, 0, 255, 153};
  for (const std::string& name : names) {
    const std::string file = recorded_picture(name);
    const std::vector<uint8_t> grays = grays_of(file, kCompositing);
    const bool is_lossy = name == "ink.webp" || name == "ink.heic" || name == "ink.avif";
    for (int band = 0; band < 4; ++band) {
      EXPECT_NEAR(grays.at(16 * band + 8), kBands[band], is_lossy ? 2 : 0) << name;
    }
    EXPECT_NE(grays_of(file).at(8), 128) << name;
    EXPECT_TRUE(is_transparent({file})) << name;
  }
  const std::string gif = encode_gif({1, 2}, whole({1, 2}), {1, 3}, /*interlaced=*/false);
  EXPECT_THAT(grays_of(gif, kCompositing), ElementsAre(11, 128));
  EXPECT_FALSE(is_transparent({row_of({7, 65535}, /*channels=*/2).png()}));
}

#ifdef TIC_WITH_OPENCV

TEST(TransparentPicture, IsABmpOnlyIfThatHasAMaskForAlpha) {
  const auto bmp = [](uint32_t alpha_mask) {
    std::string file = "BM";
    for (const uint32_t word : {130U, 0U, 122U, 108U, 2U, 1U, 0x200001U, 3U, 8U, 0U, 0U, 0U, 0U,
                                0xff0000U, 0xff00U, 0xffU, alpha_mask}) {
      file += number_bytes(word, 4, ByteOrder::kLittle);
    }
    file.resize(122);
    return file + "\7\7\7\xff\7\7\7\0"s;
  };
  EXPECT_THAT(grays_of(bmp(0xff000000), kCompositing), ElementsAre(7, 128));
  EXPECT_THAT(grays_of(bmp(0), kCompositing), ElementsAre(7, 7));
}

TEST(DeepPicture, IsReadFromEachArrangementOfATiff) {
  std::vector<uint16_t> ramp(18 * 20 * 3);
  std::iota(ramp.begin(), ramp.end(), 1000);
  for (const std::string name : {"ramp_strips.tif", "ramp_tiles.tif", "ramp_planes.tif"}) {
    EXPECT_EQ(decode_deep_image({recorded_picture(name)}).value().levels, ramp) << name;
  }
  const MadePicture ends = row_of({65535, 1});
  EXPECT_THAT(decode_deep_image({ends.tiff({{262, 0}})})->levels, ElementsAre(0, 65534));
  EXPECT_THAT(decode_deep_image({ends.tiff({{339, 2}})})->levels, ElementsAre(32767, 32769));
  EXPECT_THAT([&] { decode_deep_image({ends.tiff({{273, 5000}})}); }, fails_with("damaged"));
}

#endif

#ifdef TIC_WITH_HEIF

// Row by row, R for each quarter that is red and B for each that is blue.
std::string quarters_of(const Image& image) {
  std::string colours;
  for (const int y : {1, 3}) {
    for (const int x : {1, 3}) {
      const uint8_t* rgb = image.row(y * image.size.height / 4) + 3 * (x * image.size.width / 4);
      const bool is_pure = rgb[1] < 10 && std::abs(rgb[0] - rgb[2]) > 240;
      colours += is_pure ? "BR"[rgb[0] > rgb[2] ? 1 : 0] : '?';
    }
  }
  return colours;
}

TEST(Heif, IsTurnedUprightOnce) {
  for (const std::string name : {"turned.heic", "turned.avif"}) {
    const EncodedExample example{.bytes = recorded_picture(name), .exif_rotation = true};
    const Image image = decode_image(example, 3);
    EXPECT_EQ(image.size, (Size{96, 64})) << name;
    EXPECT_EQ(picture_size(example), image.size) << name;
    EXPECT_EQ(quarters_of(image), "BRBB") << name;
  }
}

TEST(Heif, HasItsOwnRangeAtTenBits) {
  const EncodedExample example{.bytes = recorded_picture("ten_bits.heic"), .levels = {{0, 300}}};
  EXPECT_EQ(quarters_of(decode_image(example, 3)), "RBBB");
}

TEST(Heif, IsRefusedIfCutShortOrTooLarge) {
  for (const std::string name : {"turned.heic", "turned.avif"}) {
    std::string file = recorded_picture(name);
    EXPECT_THAT([&] { grays_of(file.substr(0, file.size() - 70)); }, fails_with("cannot decode"));
    const std::string side = number_bytes(20'000, 4, ByteOrder::kBig);
    file.replace(file.find("ispe") + 8, 8, side + side);
    EXPECT_THAT([&] { grays_of(file); }, fails_with("20000 x 20000", "250,000,000")) << name;
  }
}

#else

TEST(Heif, NamesTheOptionThatItNeeds) {
  EXPECT_THAT([] { grays_of(recorded_picture("turned.heic")); },
              fails_with("HEIC", "-DTIC_WITH_HEIF=ON"));
}

#endif

}  // namespace
}  // namespace tic
