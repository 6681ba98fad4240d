#include "base/text.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace tic {
namespace {

using testing::ElementsAre;

TEST(Text, SplitsAtAnyLineEndAndKeepsEveryOtherByte) {
  for (const char* text : {"a\n\n\xE9\n", "a\r\n\r\n\xE9", "a\r\r\xE9\r"}) {
    EXPECT_THAT(split_lines(text), ElementsAre("a", "", "\xE9"));
  }
}

TEST(Text, ParsesOnlyWholeDecimalNumbers) {
  EXPECT_EQ(parse_number<int>("010"), 10);
  EXPECT_EQ(parse_number<int>("+7"), 7);
  EXPECT_EQ(parse_number<double>("4e-5"), 4e-5);
  for (const char* text : {"", "7x", "1.5", "+-1", "99999999999"}) {
    EXPECT_EQ(parse_number<int>(text), std::nullopt) << text;
  }
}

TEST(Text, SplitsLists) { EXPECT_THAT(split_list(" a , b,,c,"), ElementsAre("a", "b", "c")); }

TEST(Text, GuessesOnlyWhatIsClose) {
  EXPECT_EQ(nearest("batchsize", {"seed", "batch_size"}), "batch_size");
  EXPECT_EQ(nearest("colour", {"seed", "batch_size"}), std::nullopt);
}

TEST(Text, FormatsCountsAndDurations) {
  EXPECT_EQ(with_commas(-123456), "-123,456");
  EXPECT_EQ(count_of(1, "class"), "1 class");
  EXPECT_EQ(count_of(1001, "class"), "1,001 classes");
  EXPECT_EQ(format_duration(185), "3m 05s");
  EXPECT_EQ(format_duration(100000), "1d 03h");
}

TEST(Error, KeepsWhatFollowsAZeroByte) {
  const Error error(ExitStatus::kFailed, std::string("a\0b", 3));
  EXPECT_STREQ(error.what(), R"(a\000b)");
}

}  // namespace
}  // namespace tic
