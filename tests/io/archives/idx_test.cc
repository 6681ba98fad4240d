#include "io/archives/idx.h"

#include "tests/io/made_files.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

IdxArray read_bytes(const std::string& bytes) {
  const TempFolder folder;
  return read_idx(folder.write("file", bytes));
}

TEST(Idx, ReadsPlainAndGzippedFilesAlike) {
  const std::string plain = idx_bytes({1, 2, 3}, "abcdef");
  for (const std::string& bytes : {plain, gzipped(plain)}) {
    const IdxArray array = read_bytes(bytes);
    EXPECT_EQ(array.shape, (Shape{1, 2, 3}));
    EXPECT_EQ(array.values, "abcdef");
  }
}

TEST(Idx, RefusesAShapeThatTheValuesDoNotFill) {
  EXPECT_THAT([] { read_bytes(idx_bytes({2'000'000'000, 4}, "abc")); }, fails_with("cut short"));
  EXPECT_THAT([] { read_bytes(idx_bytes({2}, "abc")); }, fails_with("more than its shape, [2]"));
}

TEST(Idx, RefusesAShapeThatWouldOverflow) {
  EXPECT_THAT([] { read_bytes(idx_bytes({1 << 30, 1 << 30, 1 << 30}, "")); },
              fails_with("too long to hold in memory"));
}

TEST(Idx, RefusesAnotherKindOfFile) {
  EXPECT_THAT([] { read_bytes("<html>404</html>"); }, fails_with("not an idx file"));
}

}  // namespace
}  // namespace tic
