#include "io/checkpoints/checkpoint.h"
#include "io/downloads/locate.h"
#include "tests/io/downloads/made_archives.h"
#include "tests/support/matchers.h"

namespace tic {
namespace {

class Archive : public testing::Test {
 protected:
  fs::path locate(const std::string& bytes) const {
    return locate_checkpoint(folder.write("net.tar.gz", bytes)).prefix();
  }

  TempFolder folder;
};

TEST_F(Archive, GivesItsCheckpointAtAnyDepth) {
  for (const std::string place : {"", "./", "net/", "net/train/"}) {
    for (const std::string layout : {"checkpoint_v1", "checkpoint_v2_sharded"}) {
      const CheckpointReader reader(locate(tar_gz(members_of(layout, place))));
      EXPECT_EQ(reader.read("global_step").values<int64_t>()[0], 5000000007) << place << layout;
    }
  }
  EXPECT_THAT(list_folder(folder.path()).files, testing::ElementsAre("net.tar.gz"));
}

TEST_F(Archive, IsUnpackedOnceUnlessItIsReplaced) {
  const fs::path prefix = locate(tar_gz(members_of("checkpoint_v1")));
  write_file(prefix.parent_path() / "mark", "");
  EXPECT_TRUE(is_file(locate_checkpoint(folder / "net.tar.gz").prefix().parent_path() / "mark"));
  EXPECT_TRUE(is_file(index_file(locate(tar_gz(members_of("checkpoint_v2"))))));
}

// As MobileNet v3's do, with plain and averaged weights.
TEST_F(Archive, ListsItsCheckpointsIfItHasSeveral) {
  std::vector<Member> members = members_of("checkpoint_v2", "v3/ema/");
  for (const Member& member : members_of("checkpoint_v2", "v3/pristine/"))
    members.push_back(member);
  EXPECT_THAT([&] { locate(tar_gz(members)); }, fails_with("Choose one", "v3/ema", "v3/pristine"));
}

TEST_F(Archive, SaysWhatItHoldsInstead) {
  EXPECT_THAT([&] { locate(tar_gz({{"frozen.pb", "graph"}})); },
              fails_with("no checkpoint in", "net.tar.gz", "frozen.pb"));
}

TEST_F(Archive, IsRefusedIfANameLeadsOutside) {
  const fs::path absolute = folder / "stray";
  for (const std::string& name : {std::string("a/../../stray"), absolute.string()}) {
    EXPECT_THAT([&] { locate(tar_gz({{name, "text"}})); }, fails_with(name, "outside its folder"));
  }
  EXPECT_FALSE(fs::exists(absolute));
  EXPECT_FALSE(fs::exists(cache_folder() / "archives/stray"));
}

TEST_F(Archive, NeverWritesThroughALink) {
  const fs::path precious = folder.write("outside/precious", "as it was");
  std::vector<Member> members = members_of("checkpoint_v1");
  members.push_back({"soft", "", '2', precious.parent_path()});
  members.push_back({"soft/precious", "changed"});
  members.push_back({"hard", "", '1', precious});
  members.push_back({"hard", "changed"});
  EXPECT_EQ(locate(tar_gz(members)).filename(), "model.ckpt-7");
  EXPECT_EQ(read_file(precious), "as it was");
}

TEST_F(Archive, IsRefusedEachTimeWhenCutShort) {
  const std::string whole = tar_gz(members_of("mobilenet_v1_025_v1"));
  const fs::path file = folder.write("cut.tar.gz", whole.substr(0, whole.size() / 2));
  for (int time = 0; time < 2; ++time) {
    EXPECT_THAT([&] { locate_checkpoint(file); }, fails_with("cut.tar.gz is damaged"));
  }
}

}  // namespace
}  // namespace tic
