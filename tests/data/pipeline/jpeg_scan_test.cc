// Cropped and damaged JPEGs, against libjpeg decoding the whole file.

#include <gmock/gmock.h>

#include <cstdio>
#include <string>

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

TEST(DecodeJpeg, GivesLibjpegsPixelsForAnyCropOfAnyFile) {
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

TEST(DecodeJpeg, LeavesDamagedDataToLibjpegsJudgement) {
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
