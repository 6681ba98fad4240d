#include "io/pictures/picture_headers.h"

#include <gmock/gmock.h>

#include <vector>

#include "io/pictures/exif.h"
#include "io/pictures/tiff_tags.h"
#include "tests/io/pictures/made_pictures.h"
#include "tests/support/property.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using namespace std::string_literals;
using enum ByteOrder;
using testing::Optional;

constexpr Orientation kQuarterTurn{.reverses_rows = true, .transposes = true};  // EXIF's 6.

std::string picture(const std::string& name) {
  return read_file(test_data("preprocessing/" + name));
}

std::string extended_webp(Size size, const std::string& more_chunks = "") {
  const std::string canvas =
      number_bytes(size.width - 1, 3, kLittle) + number_bytes(size.height - 1, 3, kLittle);
  return webp_bytes(webp_chunk("VP8X", "\0\0\0\0"s + canvas) + more_chunks);
}

std::vector<std::string> files_with(const std::string& exif) {
  const std::string odd_chunk = webp_chunk("VP8L", "odd");
  return {exif, jpeg_with_exif(picture("gray.jpg"), exif), png_with_exif(picture("flat.png"), exif),
          extended_webp({1, 1}, odd_chunk + webp_chunk("EXIF", exif)),
          extended_webp({1, 1}, webp_chunk("EXIF", "Exif\0\0"s + exif))};
}

TEST(Exif, IsFoundInEachFormatAndByteOrder) {
  for (const ByteOrder order : {kLittle, kBig}) {
    for (const std::string& file : files_with(exif_bytes(6, order))) {
      EXPECT_EQ(exif_orientation(file), kQuarterTurn) << picture_format(file);
    }
  }
}

TEST(Exif, ThatIsAbsentOrOutOfRangeChangesNothing) {
  EXPECT_EQ(exif_orientation(picture("gray.jpg")), Orientation());
  for (const uint32_t number : {0, 9, 65536 + 6}) {
    EXPECT_EQ(exif_orientation(exif_bytes(number)), Orientation()) << number;
  }
}

TEST(Exif, IsFoundBehindAnyOtherSegmentsAndNeverInsideOne) {
  const std::string jpeg = jpeg_with_exif(picture("gray.jpg"), exif_bytes(6));
  const std::string thumbnail = jpeg_with_exif("\xff\xd8", exif_bytes(3));
  expect_property([&](const std::vector<std::string>& segments) {
    std::string file = jpeg;
    for (const std::string& data : segments) {
      const char kind = *rc::gen::element('\xe0', '\xe1', '\xed', '\xfe');
      const std::string padding = *rc::gen::element(""s, "\xff"s, "stray"s);
      file.insert(2, jpeg_segment(kind, data + thumbnail).append(padding));
    }
    RC_ASSERT(exif_orientation(file) == kQuarterTurn);
  });
}

TEST(Exif, ThatIsCutShortGivesTheTruthOrNothing) {
  for (const std::string& file : files_with(exif_bytes(6))) {
    for (size_t length = 0; length < std::min<size_t>(file.size(), 200); ++length) {
      EXPECT_THAT(exif_orientation(file.substr(0, length)),
                  testing::AnyOf(kQuarterTurn, Orientation()));
    }
  }
}

TEST(PictureHeaders, NeverFailWhicheverBytesAreDamaged) {
  const std::vector<std::string> files = files_with(exif_bytes(6));
  expect_property([&](const std::vector<std::pair<uint8_t, char>>& changes) {
    for (std::string file : files) {
      for (const auto& [at, byte] : changes) {
        file[at % std::min<size_t>(file.size(), 100)] = byte;
        const Size size = stated_size(file).value_or(Size());
        RC_ASSERT(size.height >= 0 && size.width >= 0);
        RC_ASSERT(exif_orientation(file) == Orientation() || !picture_format(file).empty());
      }
    }
  });
}

TEST(TiffTags, ReadBackAndChangeOneByOne) {
  expect_property([](uint32_t width, uint16_t height, uint8_t changed, bool is_big) {
    const auto tiff = [&](uint32_t h) {
      return tiff_bytes({{254, 0}, {256, width}, {257, h}}, is_big ? kBig : kLittle, "pixels");
    };
    RC_ASSERT(stated_size(tiff(height)).value() == (Size{height, width}));
    RC_ASSERT(with_tiff_tag(tiff(height), TiffTag::kHeight, changed) == tiff(changed));
    RC_ASSERT(with_tiff_tag(tiff(height), TiffTag::kOrientation, changed) == tiff(height));
  });
}

TEST(PictureHeaders, StateTheSizeOfEachKindOfBmpAndWebp) {
  const auto little = [](uint32_t value, int width) { return number_bytes(value, width, kLittle); };
  const std::string bmp = "BM" + std::string(12, '\0');
  for (const std::string& file :
       {bmp + little(12, 4) + little(300, 2) + little(200, 2),
        bmp + little(124, 4) + little(300, 4) + little(-200, 4), extended_webp({200, 300}),
        webp_bytes(webp_chunk("VP8 ", "...\x9d\x01\x2a" + little(300, 2) + little(200, 2))),
        webp_bytes(webp_chunk("VP8L", "/" + little(299 | 199 << 14, 4)))}) {
    EXPECT_THAT(stated_size(file), Optional(Size{200, 300})) << testing::PrintToString(file);
  }
}

TEST(PictureHeaders, DoNotTakeTextForABmp) {
  EXPECT_EQ(picture_format("BMW and other makes of car"), "");
}

}  // namespace
}  // namespace tic
