#include "base/output_files.h"

#include <sys/stat.h>

#include <future>

#include "base/durability.h"
#include "tests/support/matchers.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

class OutputFile : public testing::Test {
 protected:
  void check() const {
    const auto is_own = [](std::string_view start) { return start.starts_with("ours"); };
    require_replaceable(path, is_own, "Choose another --output");
  }

  TempFolder folder;
  fs::path path = folder / "out";
};

TEST_F(OutputFile, MayBeAbsentOrEmptyOrAnEarlierOutput) {
  EXPECT_NO_THROW(check());
  for (const char* contents : {"", "ours, from before"}) {
    write_file(path, contents);
    EXPECT_NO_THROW(check());
  }
}

TEST_F(OutputFile, MayNotBeSomebodyElses) {
  write_file(path, "theirs");
  EXPECT_THAT([&] { check(); }, fails_with("out exists", "Choose another --output"));
}

TEST_F(OutputFile, MayNotBeALinkEvenToNothing) {
  fs::create_symlink("target", path);
  EXPECT_THAT([&] { check(); }, fails_with("out is a link"));
}

TEST_F(OutputFile, NeverReplacesAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_THAT([&] { check(); }, fails_with("a pipe"));
  EXPECT_THAT([&] { write_file(path, "text"); }, fails_with("a pipe"));
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(OutputFile, ClearsWhatItsKilledWritersLeft) {
  const fs::path abandoned = folder.write(".out.12.partial", "half");
  const fs::path of_another_file = folder.write(".photo.jpg.12.partial", "half");
  write_file(path, "whole");
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(of_another_file));
}

TEST_F(OutputFile, SparesWhatAnotherWriterIsStillWriting) {
  AtomicFile slow(path);
  slow.write("slow");
  std::async(std::launch::async, [&] { write_file(path, "fast"); }).get();
  slow.commit();
  EXPECT_EQ(read_file(path), "slow");
}

TEST(SyncToDisk, AcceptsAFileSystemThatHasNoSuchCall) { EXPECT_NO_THROW(sync_to_disk("/proc")); }

}  // namespace
}  // namespace tic
