#include <atomic>

#include "base/random.h"
#include "data/convert/in_order.h"
#include "data/image/decode.h"
#include "io/archives/matlab.h"
#include "io/archives/tar_index.h"
#include "io/pictures/encode_picture.h"
#include "tests/io/downloads/made_archives.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

using namespace std::string_literals;

TEST(InOrder, TakesEveryResultInTurnAndKeepsFewWaiting) {
  for (const int threads : {1, 2, 7}) {
    std::atomic<int64_t> made = 0;
    int64_t next = 0;
    const auto make = [&](int64_t i) {
      ++made;
      return i * i;
    };
    parallel_map_in_order(500, threads, make, [&](int64_t i, int64_t square) {
      EXPECT_EQ(i, next++);
      EXPECT_EQ(square, i * i);
      EXPECT_LE(made, next + 8 * threads);
    });
    EXPECT_EQ(next, 500);
  }
}

TEST(InOrder, AFailureOnEitherSideEndsAll) {
  const auto fail_at_90 = [](int64_t i, auto... /*result*/) {
    if (i == 90) fail("ninety");
    return i;
  };
  const auto pass = [](int64_t i, auto... /*result*/) { return i; };
  EXPECT_THAT([&] { parallel_map_in_order(1000, 3, fail_at_90, pass); }, fails_with("ninety"));
  EXPECT_THAT([&] { parallel_map_in_order(1000, 3, pass, fail_at_90); }, fails_with("ninety"));
}

TEST(TarIndex, FindsFilesOfAnySizeInsideAnInnerArchive) {
  Random random(1);
  std::vector<Member> members(20);
  for (size_t k = 0; k < members.size(); ++k) {
    const size_t size = k < 3 ? 512 * k : random.below(2000);
    members[k] = {fmt::format("{}.jpg", k), std::string(size, static_cast<char>('a' + k))};
  }
  const TempFolder folder;
  const InputFile file(
      folder.write("outer.tar", tar({{"a/", "", '5'}, {"a/inner.tar", tar(members)}})));

  const std::vector<TarMember> outer = index_tar(file);
  ASSERT_EQ(outer.size(), 1);
  const std::vector<TarMember> inner = index_tar(file, outer[0]);
  ASSERT_EQ(inner.size(), members.size());
  for (size_t k = 0; k < inner.size(); ++k) {
    EXPECT_EQ(inner[k].name, members[k].name);
    EXPECT_EQ(file.read(inner[k].offset, inner[k].size), members[k].contents);
  }
}

TEST(TarIndex, TakesLongNamesFromGnuAndPaxHeaders) {
  const TempFolder folder;
  const std::vector<TarMember> found = index_tar(
      InputFile(folder.write("a.tar", tar({{"././@LongLink", "far/gnu.jpg\0"s, 'L'},
                                           {"far/g", "1"},
                                           {"PaxHeader", "11 mtime=1\n20 path=far/pax.jpg\n", 'x'},
                                           {"far/p", "2"},
                                           {"short.jpg", "3"}}))));
  ASSERT_EQ(found.size(), 3);
  EXPECT_EQ(found[0].name, "gnu.jpg");
  EXPECT_EQ(found[1].name, "pax.jpg");
  EXPECT_EQ(found[2].name, "short.jpg");
}

TEST(TarIndex, RefusesADamagedOrShortArchive) {
  const TempFolder folder;
  const std::string whole = tar({{"a", "1"}, {"b", "2"}});
  const auto indexing = [&](const std::string& bytes) {
    return [&folder, bytes] { index_tar(InputFile(folder.write("a.tar", bytes))); };
  };
  EXPECT_THAT(indexing(with_byte_flipped(whole, 1024)), fails_with("damaged at byte 1,024"));
  for (const size_t length : {0, 512, 1024, 1100, 2048}) {
    EXPECT_THAT(indexing(whole.substr(0, length)), fails_with("cut short")) << length;
  }
}

TEST(Matlab, ReadsWhatSciPyWrote) {
  const std::vector<MatlabStruct> synsets =
      read_matlab_structs(test_data("convert/meta.mat"), "synsets");
  ASSERT_EQ(synsets.size(), 1001);
  EXPECT_EQ(synsets[1].at("ILSVRC2012_ID"), "2");
  EXPECT_EQ(synsets[1].at("WNID"), "n01000674");
  EXPECT_EQ(synsets[1].at("words"), "thing 674, object");
  EXPECT_EQ(synsets[1000].at("num_children"), "1000");
  EXPECT_EQ(synsets[1000].at("children"), "");
  EXPECT_THAT([] { read_matlab_structs(test_data("convert/meta.mat"), "cost"); },
              fails_with("no array of structs called cost"));
}

// MATLAB itself stores letters in 16 bits, and whole doubles in the narrowest type that fits.
TEST(Matlab, ReadsNarrowedNumbersAndWideLetters) {
  const auto element = [](uint32_t type, std::string data) {
    const uint32_t length = data.size();
    data.resize((length + 7) / 8 * 8);
    return to_bytes(type) + to_bytes(length) + data;
  };
  const auto array = [&](uint64_t holds, const std::string& name, const std::string& contents) {
    return element(14, element(6, to_bytes(holds)) + element(5, "\1\0\0\0\1\0\0\0"s) +
                           element(1, name) + contents);
  };
  const std::string small_uint16 = "\4\0\2\0\xe8\3\0\0"s;
  const std::string fields = element(5, "\4\0\0\0"s) + element(1, "id\0\0word"s) +
                             array(6, "", small_uint16) + array(4, "", element(4, "f\0o\0x\0"s));
  const std::string bytes = std::string(124, ' ') + "\0\1IM"s + array(2, "s", fields);
  const TempFolder folder;
  EXPECT_THAT(read_matlab_structs(folder.write("a.mat", bytes), "s"),
              testing::ElementsAre(MatlabStruct{{"id", "1000"}, {"word", "fox"}}));
  for (size_t length = 0; length < bytes.size(); length += 9) {
    EXPECT_THROW(read_matlab_structs(folder.write("a.mat", bytes.substr(0, length)), "s"), Error);
  }
}

TEST(EncodePicture, PngIsExactAndJpegIsClose) {
  Random random(2);
  for (const int channels : {1, 3}) {
    const Size size{150 + random.below(50), 150 + random.below(50)};  // Beyond the first buffer.
    std::vector<uint8_t> levels(size.area() * channels);
    for (uint8_t& level : levels) level = random.below(256);
    EXPECT_EQ(decode_image({.bytes = encode_png(levels, size, channels)}, channels).levels, levels);

    const Image jpeg = decode_image({.bytes = encode_jpeg(levels, size, channels, 100)}, channels,
                                    whole, JpegDct::kAccurate);
    ASSERT_EQ(jpeg.size, size);
    for (size_t i = 0; i < levels.size(); ++i) ASSERT_NEAR(jpeg.levels[i], levels[i], 5);
  }
  EXPECT_THAT([] { encode_jpeg(std::vector<uint8_t>(70000), {1, 70000}, 1, 90); },
              fails_with("cannot encode 1 x 70000"));
}

}  // namespace
}  // namespace tic
