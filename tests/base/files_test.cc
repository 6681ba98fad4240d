#include "base/files.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_version.h"
#include "tests/support/matchers.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

TEST(AtomicFile, LeavesTheOldContentsUntilItIsCommitted) {
  const TempFolder folder;
  const fs::path path = folder.write("file", "old");
  AtomicFile file(path);
  file.write("new");
  EXPECT_EQ(read_file(path), "old");
  file.commit();
  EXPECT_EQ(read_file(path), "new");
}

TEST(AtomicFile, LeavesNothingBehindIfAbandoned) {
  const TempFolder folder;
  AtomicFile(folder / "file").write("half");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(InputFile, RefusesARangePastTheEndBeforeAllocating) {
  const TempFolder folder;
  const InputFile file(folder.write("file", "12345"));
  EXPECT_EQ(file.read(3, 2), "45");
  EXPECT_THAT([&] { file.read(3, INT64_MAX); }, fails_with("file is cut short", "5 bytes"));
}

TEST(InputFile, DoesNotWaitOnANamedPipe) {
  const TempFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { read_file(folder / "pipe"); }, fails_with("not a regular file"));
}

TEST(FileVersion, IsOneThroughALinkAndAnotherAfterAChange) {
  const TempFolder folder;
  const fs::path path = folder.write("file", "12345");
  fs::create_symlink(path, folder / "link");
  const FileVersion before = version_of(InputFile(folder / "link"));
  EXPECT_EQ(before.path, fs::canonical(path));
  EXPECT_EQ(before.size, 5);
  fs::last_write_time(path, fs::last_write_time(path) + std::chrono::hours(1));
  EXPECT_GT(version_of(InputFile(path)).modified, before.modified);
}

TEST(ExpandHome, KnowsUsersByName) {
  const passwd* user = getpwuid(getuid());
  if (user == nullptr) GTEST_SKIP() << "needs a user with a home";
  const std::string home = user->pw_dir;
  const std::string tilde = fmt::format("~{}", user->pw_name);
  EXPECT_EQ(expand_home(tilde), home);
  EXPECT_EQ(expand_home(tilde + "/a/~b"), home + "/a/~b");
}

TEST(ExpandHome, LeavesOtherTildesAlone) {
  for (const char* path : {"", "a/~", "./~", "~no one/b"}) EXPECT_EQ(expand_home(path), path);
}

}  // namespace
}  // namespace tic
