#include "data/image/jpeg_scan.h"

#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

// clang-format off: jpeglib.h needs FILE.
#include <jpeglib.h>
// clang-format on

#include "base/error.h"
#include "base/random.h"
#include "data/image/decode.h"
#include "tests/data/image/pictures.h"
#include "tests/data/pipeline/plain_jpeg.h"

namespace tic {
namespace {

using testing::ElementsAre;

// Codes 0, 10 and 110 for these three meanings, and a code of 16 bits for the fourth.
HuffmanTable table_of(HuffmanTable::Kind kind, std::vector<uint8_t> meanings) {
  constexpr uint8_t kCounts[16] = {1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
  return HuffmanTable::make(kind, kCounts, meanings).value();
}

// From ones and zeros, filled up with ones and stuffed as in a file.
std::string packed(std::string bits) {
  std::erase(bits, ' ');
  bits.append(-bits.size() % 8, '1');
  std::string bytes;
  for (size_t at = 0; at < bits.size(); at += 8) {
    bytes += static_cast<char>(std::stoi(bits.substr(at, 8), nullptr, 2));
    if (bytes.back() == '\xff') bytes += '\0';
  }
  return bytes;
}

// Of gray units, two to a row.
std::optional<JpegScan> open_scan(const std::string& bytes, int units_per_interval = 0) {
  const JpegScan::Component gray{table_of(HuffmanTable::Kind::kDc, {0, 3, 11, 12}),
                                 table_of(HuffmanTable::Kind::kAc, {0x00, 0x12, 0xf0, 0x0a})};
  return JpegScan::open(bytes, {{gray}, /*unit_width=*/8, /*units_per_row=*/2, units_per_interval});
}

// The places and values of the coefficients that are not zero.
std::vector<int> next_unit(JpegScan& scan) {
  JpegScan::Block block{};
  JpegScan::Block* blocks[] = {&block};
  scan.decode_unit(blocks);
  std::vector<int> found;
  for (int place = 0; place < 64; ++place) {
    if (block[place] != 0) found.insert(found.end(), {place, block[place]});
  }
  return found;
}

TEST(JpegScan, DecodesRunsSignsLongCodesAndRestartsAsTheStandardSays) {
  const std::string first = "10 101  10 01  110  1110000000000000 1111111111  0";
  const std::string second = "110 00000000000  0";
  JpegScan scan =
      open_scan(packed(first + second) + "\xff\xd0" + packed("10 011  0") + "\xff\xd9", 2).value();
  // The zigzag's places 2 and 19 are the block's 8 and 33.
  EXPECT_THAT(next_unit(scan), ElementsAre(0, 5, 8, -2, 33, 1023));
  EXPECT_THAT(next_unit(scan), ElementsAre(0, 5 - 2047));
  EXPECT_THAT(next_unit(scan), ElementsAre(0, -4));
  EXPECT_FALSE(scan.met_a_flaw());
}

TEST(JpegScan, CarriesTheDcThroughUnitsThatItSkips) {
  const std::string plus_five = "10 101  10 01  0 ";
  JpegScan scan = open_scan(packed(plus_five + plus_five + plus_five) + "\xff\xd9").value();
  scan.want_only_columns(0, 8);
  scan.decode_unit(nullptr);
  EXPECT_THAT(next_unit(scan), ElementsAre());
  EXPECT_THAT(next_unit(scan), ElementsAre(0, 15, 8, -2));
  EXPECT_FALSE(scan.met_a_flaw());
}

TEST(JpegScan, NoticesEachKindOfFlaw) {
  EXPECT_FALSE(open_scan(packed("0 0")));
  const std::string unit = packed("0 0");
  const std::string flawed[] = {packed("0 1110000000000001 0"),     // No such code.
                                packed("1110000000000000 0000 0"),  // A value of twelve bits.
                                packed("110 00000"),                // Cut short.
                                unit + "\xff\xd1" + unit,           // The wrong restart marker.
                                unit + "x\xff\xd0" + unit};         // A stray byte.
  for (const std::string& bytes : flawed) {
    JpegScan scan = open_scan(bytes + "\xff\xd9", 1).value();
    next_unit(scan);
    EXPECT_TRUE(scan.met_a_flaw() || bytes.starts_with(unit));
    next_unit(scan);
    EXPECT_TRUE(scan.met_a_flaw());
  }
}

TEST(HuffmanTable, RefusesMoreCodesThanTheirLengthAllows) {
  constexpr uint8_t kCounts[16] = {1, 3};
  EXPECT_FALSE(HuffmanTable::make(HuffmanTable::Kind::kDc, kCounts, std::vector<uint8_t>(4)));
}

// With any sampling, quality, tables and restarts, and from nearly flat to noise.
std::string any_jpeg(Random& random) {
  Image image = noise({1 + random.below(70), 1 + random.below(70)}, 3, random.bits());
  const int64_t calmness = random.below(7);
  for (uint8_t& level : image.levels) level >>= calmness;

  return encode_jpeg(image, [&](jpeg_compress_struct& jpeg) {
    if (random.below(5) == 0) jpeg_set_colorspace(&jpeg, JCS_GRAYSCALE);
    jpeg_set_quality(&jpeg, random.coin() ? 100 : 1 + random.below(100), TRUE);
    jpeg.comp_info[0].v_samp_factor = 1 + random.below(2);
    jpeg.comp_info[0].h_samp_factor = 1 << random.below(3);
    jpeg.optimize_coding = random.coin();
    jpeg.restart_interval = random.coin() ? 0 : 1 + random.below(9);
  });
}

TEST(JpegScan, GivesLibjpegsPixelsForAnyCropOfAnyFile) {
  Random random(0);
  for (int trial = 0; trial < 500; ++trial) {
    const std::string bytes = any_jpeg(random);
    const Image expected = decode_with_libjpeg_alone(bytes).image;
    ASSERT_EQ(decode_image({bytes}, 3).levels, expected.levels) << trial;

    Rect crop{random.below(expected.size.height), random.below(expected.size.width)};
    crop.size = {1 + random.below(expected.size.height - crop.top),
                 1 + random.below(expected.size.width - crop.left)};
    ASSERT_EQ(decode_image({bytes}, 3, [&](Size /*picture*/) { return crop; }).levels,
              cropped(expected, crop).levels)
        << trial;
  }
}

TEST(JpegScan, LeavesDamagedDataToLibjpegsJudgement) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes = any_jpeg(random);
    const size_t tables = bytes.find("\xff\xc4");
    const size_t at = tables + random.below(bytes.size() - tables);
    if (random.coin()) {
      bytes[at] = random.below(4) == 0 ? '\xff' : random.below(256);
    } else {
      bytes.erase(at, 1 + random.below(20));
    }
    const auto [expected, is_flawless] = decode_with_libjpeg_alone(bytes);
    try {
      ASSERT_EQ(decode_image({bytes}, 3).levels, expected.levels) << trial;
    } catch (const Error& error) {
      ASSERT_FALSE(is_flawless) << trial << ": " << error.what();
    }
  }
}

}  // namespace
}  // namespace tic
