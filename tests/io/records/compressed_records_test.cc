#include "io/records/compressed_records.h"

#include "io/crc32c.h"
#include "io/records/tfrecord.h"
#include "tests/io/made_files.h"
#include "tests/support/matchers.h"
#include "tests/support/property.h"

namespace tic {
namespace {

std::string header_for(uint64_t length) {
  return to_bytes(length) + to_bytes(masked_crc32c(to_bytes(length)));
}

class CompressedRecords : public testing::Test {
 protected:
  std::string inflated(const std::string& bytes) const {
    std::string plain;
    inflate_records(InputFile(folder.write("shard", bytes)),
                    [&](std::string_view piece) { plain += piece; });
    return plain;
  }

  auto inflating(const std::string& bytes) const {
    return [this, bytes] { inflated(bytes); };
  }

  TempFolder folder;
};

TEST_F(CompressedRecords, InflateToThePlainFile) {
  expect_property([&](const std::vector<std::string>& records) {
    std::string plain = frame_record("");
    for (const std::string& record : records) plain += frame_record(record);
    const size_t cut = *rc::gen::inRange<size_t>(0, plain.size());
    const std::string joined = gzipped(plain.substr(0, cut)) + gzipped(plain.substr(cut));
    for (const std::string& bytes : {gzipped(plain), zlib_compressed(plain), joined}) {
      RC_ASSERT(inflated(bytes) == plain);
      const InputFile file(folder / "shard");
      RC_ASSERT(is_compressed(file) && starts_with_a_record(file));
    }
  });
}

TEST_F(CompressedRecords, ComeInPiecesOfAMegabyteAtMost) {
  const std::string plain = frame_record(std::string(5'000'000, 'x'));
  std::string all;
  inflate_records(InputFile(folder.write("shard", gzipped(plain))), [&](std::string_view piece) {
    EXPECT_LE(piece.size(), 1 << 20);
    all += piece;
  });
  EXPECT_TRUE(all == plain);
}

TEST_F(CompressedRecords, AreRefusedOrUnharmedWhicheverByteIsDamaged) {
  const std::string plain = frame_record("first") + frame_record("second");
  for (const std::string& bytes : {gzipped(plain), zlib_compressed(plain)}) {
    for (size_t at = 1; at < bytes.size(); ++at) {
      EXPECT_THAT(inflating(bytes.substr(0, at)), fails_with("shard is cut short")) << at;
      try {
        EXPECT_EQ(inflated(with_byte_flipped(bytes, at)), plain) << at;  // As gzip's time stamp.
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::StartsWith(folder / "shard")) << at;
      }
    }
  }
}

TEST_F(CompressedRecords, MayHaveBeenCutShortBeforeTheyWereCompressed) {
  const std::string plain = frame_record("first");
  for (size_t at = 1; at < plain.size(); ++at) {
    EXPECT_THAT(inflating(gzipped(plain + plain.substr(0, at))), fails_with("cut short"));
  }
}

TEST_F(CompressedRecords, AreToldFromOtherCompressedFiles) {
  EXPECT_THAT(inflating(gzipped(std::string(1000, '\0'))), fails_with("not a TFRecord file"));
  EXPECT_FALSE(starts_with_a_record(InputFile(folder / "shard")));
}

TEST_F(CompressedRecords, AreToldFromPlainOnesWhoseFirstLengthLooksLikeASignature) {
  for (const size_t length : {0x8b1f, 0x9c78}) {
    const InputFile file(folder.write("shard", frame_record(std::string(length, 'x'))));
    EXPECT_FALSE(is_compressed(file));
    EXPECT_TRUE(starts_with_a_record(file));
  }
}

TEST_F(CompressedRecords, AndPlainOnesHaveALimitOnTheirLength) {
  const std::string header = header_for(kMaxRecordBytes + 1);
  EXPECT_THAT(inflating(gzipped(header)), fails_with("the limit is 1.0 GiB"));
  const fs::path sparse = folder.write("sparse", header);
  fs::resize_file(sparse, 2 * kMaxRecordBytes);
  EXPECT_THAT([&] { read_record(InputFile(sparse), 0); }, fails_with("the limit is 1.0 GiB"));
}

}  // namespace
}  // namespace tic
