#include "io/bytes.h"
#include "io/crc32c.h"
#include "io/records/example.h"
#include "io/records/tfrecord.h"
#include "tests/io/made_files.h"
#include "tests/support/matchers.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using namespace std::string_literals;

std::vector<std::string> read_all(const fs::path& path) {
  const InputFile file(path);
  std::vector<std::string> records;
  for (int64_t offset = 0; offset < file.size();) {
    const Record record = read_record(file, offset);
    records.push_back(record.data);
    offset = record.end;
  }
  return records;
}

TEST(Crc32c, GivesTheStandardCheckValue) {
  EXPECT_EQ(crc32c("123456789"), recorded("formats/index.json", "crc32c_of_123456789")["plain"]);
  EXPECT_EQ(masked_crc32c("123456789"),
            recorded("formats/index.json", "crc32c_of_123456789")["masked"]);
}

TEST(TfRecord, ReadsWhatSlimsConvertersWrote) {
  const Json files = recorded("formats/index.json", "records");
  ASSERT_EQ(files.size(), 18);
  for (const auto& [name, expected] : files.items()) {
    const std::vector<std::string> records = read_all(test_data("formats") / name);
    ASSERT_EQ(records.size(), expected.size()) << name;
    for (size_t i = 0; i < records.size(); ++i) {
      const Example example = parse_example(records[i]).value();
      EXPECT_EQ(records[i].size(), expected[i]["record_bytes"]);
      EXPECT_EQ(*single_value<int64_t>(example, "image/class/label"), expected[i]["label"]);
      EXPECT_EQ(crc32c(*single_value<std::string>(example, "image/encoded")),
                expected[i]["encoded_crc32c"]);
    }
  }
}

TEST(TfRecord, WritesTheSameBytesAsTensorFlow) {
  const fs::path path = test_data("formats/mnist/mnist_test.tfrecord");
  std::string written;
  for (const std::string& record : read_all(path)) written += frame_record(record);
  EXPECT_EQ(written, read_file(path));
}

TEST(TfRecord, ReportsWhereARecordIsCorrupt) {
  const TempFolder folder;
  const std::string bytes = frame_record("first") + frame_record("second");
  EXPECT_THAT([&] { read_all(folder.write("file", with_byte_flipped(bytes, 35))); },
              fails_with("checksum of the record at byte 21"));
}

TEST(TfRecord, RefusesAHugeLengthWithAGoodChecksum) {
  const TempFolder folder;
  const std::string length = to_bytes(UINT64_MAX);
  const fs::path file = folder.write("file", length + to_bytes(masked_crc32c(length)) + "data");
  EXPECT_THAT([&] { read_all(file); }, fails_with("cut short", "record at byte 0"));
}

TEST(Example, AcceptsNumbersThatAreNotPacked) {
  const std::string bytes = "\x0a\x0d\x0a\x0b\x0a\x01k\x12\x06\x1a\x04\x08\x05\x08\x07"s;
  EXPECT_EQ(parse_example(bytes), (Example{{"k", std::vector<int64_t>{5, 7}}}));
}

TEST(Example, HasASingleValueOnlyOfTheRightTypeAndCount) {
  const Example example = {{"one", std::vector<int64_t>{4}}, {"two", std::vector<int64_t>{4, 5}}};
  EXPECT_THAT(single_value<int64_t>(example, "one"), testing::Pointee(4));
  EXPECT_EQ(single_value<float>(example, "one"), nullptr);
  EXPECT_EQ(single_value<int64_t>(example, "two"), nullptr);
  EXPECT_EQ(single_value<int64_t>(example, "three"), nullptr);
}

}  // namespace
}  // namespace tic
