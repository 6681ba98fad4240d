#include "io/text/unicode.h"

#include "base/text.h"
#include "tests/support/matchers.h"
#include "tests/support/saved_text.h"

namespace tic {
namespace {

using namespace std::string_literals;

auto decoding(const std::string& bytes) {
  return [bytes] { decode_text(bytes, "f.txt"); };
}

// Long, with lines of an odd length, so that characters of every width span the decoder's chunks.
std::string long_text() {
  std::string text;
  for (int line = 0; line < 10'000; ++line) text += "aé猫🌷xy\n";
  return text;
}

TEST(DecodeText, ReadsUtf8AndMarkedUtf16) {
  for (const Saving& saving : every_saving()) {
    const std::string bytes = saved_as(long_text(), saving);
    EXPECT_EQ(split_lines(decode_text(bytes, "f.txt")), split_lines(long_text()));
    EXPECT_EQ(decode_if_marked(bytes), decode_text(bytes, "f.txt"));
    EXPECT_EQ(decode_text(saved_as("", saving), "f.txt"), "");
  }
  EXPECT_EQ(decode_text("+/v8 starts like UTF-7", "f.txt"), "+/v8 starts like UTF-7");
}

TEST(DecodeText, GivesTheLineOfTheFirstInvalidSequence) {
  // Windows-1252, Shift JIS, an overlong slash, a surrogate, and a character that is cut off.
  for (const char* invalid : {"L\xF6we\n", "\x94\x4C\n", "\xC0\xAF", "\xED\xA0\x80", "\xE7\x8C"}) {
    EXPECT_THAT(decoding("a\r\nb\r\n\r"s + invalid), fails_with("f.txt, line 4", "as UTF-8"));
    EXPECT_THAT(decoding(long_text() + invalid), fails_with("line 10001", "as UTF-8"));
  }
  const std::string marked = saved_as("a\nb", {.encoding = "UTF-16LE", .has_mark = true});
  EXPECT_THAT(decoding(marked + "c"), fails_with("line 2", "not valid UTF-16LE"));
  EXPECT_THAT(decoding(marked + "\0\xD8x\0"s), fails_with("line 2", "not valid UTF-16LE"));
}

TEST(DecodeText, RefusesUnmarkedUtf16AndUtf32) {
  for (const char* encoding : {"UTF-16LE", "UTF-16BE"}) {
    EXPECT_THAT(decoding(saved_as("a\nb\n", {.encoding = encoding})),
                fails_with("f.txt, line 1", "zero byte", "as UTF-8"));
  }
  EXPECT_THAT(decoding("\xFF\xFE\0\0a\0\0\0"s), fails_with("line 1", "as UTF-8"));
}

TEST(DecodeIfMarked, KeepsAnyBytes) {
  const std::string bytes = "L\xF6we\0\n\xE7\x8C"s;
  EXPECT_EQ(decode_if_marked(bytes), bytes);
  EXPECT_EQ(decode_if_marked("\xEF\xBB\xBF" + bytes), bytes);
}

TEST(FoldedName, IgnoresCaseAndComposition) {
  EXPECT_EQ(folded_name("CAFE\u0301 Straße"), "caf\u00E9 strasse");
  EXPECT_EQ(folded_name("L\xF6WE"), "L\xF6WE");
}

}  // namespace
}  // namespace tic
