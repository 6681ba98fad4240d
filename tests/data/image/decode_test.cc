#include "data/image/decode.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "tests/data/image/pictures.h"
#include "tests/data/image/reference.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

Image decode(const std::string& bytes, int channels = 3) { return decode_image({bytes}, channels); }

Image decode_part(const std::string& bytes, int channels, Rect part) {
  return decode_image({bytes}, channels, [&](Size /*picture*/) { return part; });
}

std::optional<Image> try_to_decode(const std::string& bytes, int channels, const ChooseCrop& crop) {
  try {
    return decode_image({bytes}, channels, crop);
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("internal error")));
    return std::nullopt;
  }
}

std::string picture(const std::string& name) { return read_file(reference_file(name)); }

// One of each kind that we decode without OpenCV.
std::vector<std::string> sample_files() {
  std::vector<std::string> files = {
      encode_gif({9, 12}, {1, 2, {8, 9}}, noise({8, 9}, 1, 0).levels, /*interlaced=*/true)};
  for (const auto& row : reference("decode")) files.push_back(picture(row["file"]));
  return files;
}

Rect middle_third(Size size) {
  return {size.height / 3, size.width / 3, {(size.height + 2) / 3, (size.width + 2) / 3}};
}

TEST(Decode, GivesTensorFlowsPixels) {
  for (const auto& row : reference("decode")) {
    SCOPED_TRACE(row.dump());
    const Image expected = reference_image(row["pixels"]);
    const Image image = decode(picture(row["file"]), row["channels"]);
    EXPECT_EQ(image.size, expected.size);
    EXPECT_EQ(image.levels, expected.levels);
  }
}

TEST(Decode, MakesGrayOfCmyk) {
  const Image rgb = reference_image("cmyk.jpg.c3.npy");
  const Image gray = decode(picture("cmyk.jpg"), 1);
  ASSERT_EQ(gray.levels.size(), rgb.size.area());
  for (size_t i = 0; i < gray.levels.size(); ++i) {
    const uint8_t* pixel = &rgb.levels[3 * i];
    ASSERT_NEAR(gray.levels[i], 0.2989 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2], 0.501);
  }
}

TEST(Decode, ACropHasThePixelsOfTheWhole) {
  const std::vector<std::string> files = sample_files();
  expect_property([&] {
    const std::string bytes = *rc::gen::elementOf(files);
    const int channels = *rc::gen::element(1, 3);
    const Image image = decode(bytes, channels);
    const Rect part = any_part_of(image.size);
    RC_ASSERT(decode_part(bytes, channels, part).levels == cropped(image, part).levels);
  });
}

TEST(Decode, AJpegCropHasThePixelsOfTheWholeAtAnySubsampling) {
  expect_property([] {
    const Size subsampling{any_between(1, 2), *rc::gen::element(1, 2, 4)};
    const std::string bytes = encode_jpeg(noise(any_size(80), 3, 1), subsampling,
                                          /*progressive=*/any_between(0, 4) == 0);
    const int channels = *rc::gen::element(1, 3);
    const Image image = decode(bytes, channels);
    for (int i = 0; i < 20; ++i) {
      const Rect part = any_part_of(image.size);
      RC_ASSERT(decode_part(bytes, channels, part).levels == cropped(image, part).levels);
    }
  });
}

TEST(Decode, ACropOfAProgressiveJpegThatLacksItsLastScansHasThePixelsOfTheWhole) {
  expect_property([] {
    std::string bytes = encode_jpeg(noise(any_size(80), 3, 1), {2, 2}, /*progressive=*/true);
    for (int64_t lost = any_between(1, 9); lost > 0; --lost) bytes.erase(bytes.rfind("\xff\xda"));
    bytes += "\xff\xd9";
    const Image image = decode(bytes);
    const Rect part = any_part_of(image.size);
    RC_ASSERT(decode_part(bytes, 3, part).levels == cropped(image, part).levels);
  });
}

TEST(Decode, GivesTheSizeAlone) {
  for (const std::string& bytes : sample_files())
    EXPECT_EQ(picture_size({bytes}), decode(bytes).size);
}

TEST(Decode, ConvertsBarePixelsToTheChannelsAskedFor) {
  const EncodedExample gray{.bytes = "\x01\x02", .raw = RawImageShape{1, 2, 1}};
  EXPECT_THAT(decode_image(gray, 1).levels, ElementsAre(1, 2));
  EXPECT_THAT(decode_image(gray, 3).levels, ElementsAre(1, 1, 1, 2, 2, 2));
  const EncodedExample rgb{.bytes = "\x64\0\0\0\x64\0"s, .raw = RawImageShape{2, 1, 3}};
  EXPECT_THAT(decode_image(rgb, 1).levels, ElementsAre(30, 59));
}

TEST(Decode, RefusesBarePixelsWithOtherChannels) {
  const EncodedExample example{.bytes = "ab", .raw = RawImageShape{1, 1, 2}};
  EXPECT_THAT([&] { decode_image(example, 3); }, fails_with("2 channels"));
}

TEST(Decode, AGifIsBlackWhereItsFirstFrameIsTransparentOrAbsent) {
  const Image image = decode(encode_gif({1, 4}, {0, 1, {1, 3}}, {1, 3, 2}, /*interlaced=*/false));
  EXPECT_THAT(image.levels, ElementsAre(0, 0, 0, 10, 11, 12, 0, 0, 0, 20, 21, 22));
}

TEST(Decode, PutsTheRowsOfAnInterlacedGifInOrder) {
  const std::vector<uint8_t> rows_as_stored = {4, 12, 8, 6, 10, 5, 7, 9, 11};
  const Image image = decode(encode_gif({9, 1}, whole({9, 1}), rows_as_stored, true));
  for (int y = 0; y < 9; ++y) EXPECT_EQ(*image.row(y), 10 * (4 + y));
}

// Two pixels side by side, stored as blue, green, red.
std::string tiny_bmp() {
  const auto u32 = [](char value) { return std::string{value, 0, 0, 0}; };
  const std::string file_header = "BM" + u32(62) + u32(0) + u32(54);
  const std::string size_and_depth = u32(40) + u32(2) + u32(1) + "\1\0\x18\0"s;
  return file_header + size_and_depth + std::string(24, '\0') + "\3\2\1\6\5\4\0\0"s;
}

#ifdef TIC_WITH_OPENCV
TEST(Decode, ReadsBmpAsRgb) {
  EXPECT_THAT(decode(tiny_bmp()).levels, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Decode, ReportsWhatOpenCvCannotRead) {
  EXPECT_THAT([] { decode(tiny_bmp().substr(0, 56)); }, fails_with("cannot decode the BMP"));
  EXPECT_THAT([] { decode("II*\0 and no more"s); }, fails_with("cannot decode the TIFF"));
  EXPECT_THAT([] { decode("RIFF....WEBP"); }, fails_with("cannot decode the WebP"));
  const std::string huge = tiny_bmp().replace(18, 8, "\0\0\1\0\0\0\1\0"s);
  EXPECT_THAT([&] { decode(huge); }, fails_with("65536 x 65536", "the limit"));
}
#else
TEST(Decode, SaysWhichBuildReadsBmp) {
  EXPECT_THAT([] { decode(tiny_bmp()); }, fails_with("BMP", "-DTIC_WITH_OPENCV=ON"));
}
#endif

TEST(Decode, ShowsHowAFileThatIsNoPictureBegins) {
  EXPECT_THAT([] { decode("<html>"); }, fails_with("not a JPEG", "3c 68 74 6d 6c 3e"));
  EXPECT_THAT([] { decode(""); }, fails_with("empty"));
}

TEST(Decode, RefusesAbsurdSizes) {
  std::string jpeg = picture("gray.jpg");
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xea\x60\xc3\x50");
  EXPECT_THAT([&] { decode(jpeg); }, fails_with("50000 x 60000", "250,000,000"));
  const std::string gif = encode_gif({60000, 50000}, whole({1, 1}), {0}, /*interlaced=*/false);
  EXPECT_THAT([&] { decode(gif); }, fails_with("50000 x 60000"));
}

TEST(Decode, RefusesAJpegWithEndlessScans) {
  std::string jpeg = encode_jpeg(noise({8, 8}, 3, 0), {1, 1}, /*progressive=*/true);
  const size_t start = jpeg.find("\xff\xda");
  const std::string first_scan = jpeg.substr(start, jpeg.find("\xff\xc4", start) - start);
  for (int i = 0; i < 500; ++i) jpeg.insert(start, first_scan);
  EXPECT_THAT([&] { decode(jpeg); }, fails_with("more than 500 scans"));
}

TEST(Decode, ReportsAJpegThatIsCutShortBelowTheCrop) {
  const std::string jpeg = picture("portrait_444.jpg");
  EXPECT_THAT([&] { decode_part(jpeg.substr(0, jpeg.size() - 100), 3, whole({2, 2})); },
              fails_with("JPEG", "Premature end"));
}

TEST(Decode, ReportsAJpegWithAPieceMissing) {
  const std::string jpeg = picture("portrait_444.jpg").erase(2000, 2000);
  EXPECT_THAT([&] { decode(jpeg); }, fails_with("Corrupt JPEG data"));
}

TEST(Decode, PassesOverStrayBytesInSilence) {
  std::string jpeg = picture("gray.jpg");
  jpeg.insert(jpeg.find("\xff\xc0"), "stray");
  testing::internal::CaptureStderr();
  EXPECT_EQ(decode(jpeg + "trailer").levels, reference_image("gray.jpg.c3.npy").levels);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Decode, ATruncatedFileFailsUnlessAllItsPixelsAreThere) {
  const std::vector<std::string> files = sample_files();
  expect_property([&] {
    const std::string bytes = *rc::gen::elementOf(files);
    const int64_t lost = any_between(1, *rc::gen::element<int64_t>(30, bytes.size()));
    const auto image = try_to_decode(bytes.substr(0, bytes.size() - lost), 3, whole);
    if (image) RC_ASSERT(image->levels == decode(bytes).levels);
  });
}

TEST(Decode, ADamagedFileFailsOrGivesPixelsAndPrintsNothing) {
  testing::internal::CaptureStderr();
  Random random(0);
  for (const std::string& file : sample_files()) {
    for (int trial = 0; trial < 200; ++trial) {
      std::string bytes = file;
      const int64_t reach = random.coin() ? bytes.size() : std::min<size_t>(bytes.size(), 200);
      for (int i = 0; i <= trial % 3; ++i) bytes[random.below(reach)] = random.below(256);
      const int channels = random.coin() ? 1 : 3;
      const auto image = try_to_decode(bytes, channels, random.coin() ? whole : middle_third);
      EXPECT_TRUE(!image || image->levels.size() == image->size.area() * channels);
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace tic
