#include <cstdlib>

#include "io/downloads/cache.h"
#include "io/downloads/locate.h"
#include "io/downloads/unpack.h"
#include "tests/io/downloads/made_archives.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

class UnpackedCopy : public testing::Test {
 protected:
  UnpackedCopy() { setenv("XDG_CACHE_HOME", cache.path().c_str(), /*replace=*/1); }
  ~UnpackedCopy() override { setenv("XDG_CACHE_HOME", usual_cache.c_str(), /*replace=*/1); }

  static std::vector<Member> checkpoint_with(const Member& other) {
    std::vector<Member> members = members_of("checkpoint_v1");
    members.push_back(other);
    return members;
  }

  static fs::path copies() { return cache_folder() / "archives"; }

  fs::path locate(const std::string& bytes) const {
    return locate_checkpoint(folder.write("net.tar", bytes)).prefix();
  }

  const std::string usual_cache = std::getenv("XDG_CACHE_HOME");
  TempFolder cache;
  TempFolder folder;
};

TEST_F(UnpackedCopy, NoticesAnotherArchiveOfTheSameSizeAndTime) {
  locate(tar(checkpoint_with({"note", "old"})));
  const fs::path archive = folder / "net.tar";
  const fs::file_time_type modified = fs::last_write_time(archive);
  write_file(archive, tar(checkpoint_with({"note", "new"})));
  fs::last_write_time(archive, modified);
  EXPECT_EQ(read_file(locate_checkpoint(archive).prefix().parent_path() / "note"), "new");
}

TEST_F(UnpackedCopy, IsNotKeptIfItHoldsNoCheckpoint) {
  EXPECT_THAT([&] { locate(tar({{"notes.txt", "text"}})); }, fails_with("no checkpoint in"));
  EXPECT_TRUE(fs::is_empty(copies()));
}

TEST_F(UnpackedCopy, IsRefusedBeyondTheLimitAndLeavesNothing) {
  const std::string archive = tar_gz(checkpoint_with({"zeros", std::string(80 << 20, '\0')}));
  EXPECT_THAT([&] { locate(archive); },
              fails_with("net.tar has", "100 times its size, plus 64.0 MiB", "unpack it yourself"));
  EXPECT_TRUE(fs::is_empty(copies()));
}

TEST_F(UnpackedCopy, MayGrowAThousandfoldWhileItIsSmall) {
  const fs::path archive = folder.write("a.tgz", tar_gz({{"zeros", std::string(8 << 20, '\0')}}));
  unpack(archive, folder / "out");
  EXPECT_EQ(fs::file_size(folder / "out/zeros"), 8 << 20);
}

TEST_F(UnpackedCopy, HasEachNameOfAHardLinkedFile) {
  unpack(folder.write("a.tar", tar({{"a/1.jpg", "picture"}, {"b/2.jpg", "", '1', "a/1.jpg"}})),
         folder / "out");
  EXPECT_EQ(read_file(folder / "out/b/2.jpg"), "picture");
}

TEST_F(UnpackedCopy, OfAKilledJobIsClearedButNotThatOfALiveOne) {
  const CacheLock live(copies() / "live");
  make_folders(live.partial());
  make_folders(copies() / ".killed.partial/half");
  write_file(copies() / ".killed.lock", "");

  locate(tar(members_of("checkpoint_v1")));
  EXPECT_FALSE(fs::exists(copies() / ".killed.partial"));
  EXPECT_FALSE(fs::exists(copies() / ".killed.lock"));
  EXPECT_TRUE(fs::exists(live.partial()));
}

}  // namespace
}  // namespace tic
