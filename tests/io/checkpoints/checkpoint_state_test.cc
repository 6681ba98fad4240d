#include "io/checkpoints/checkpoint_state.h"

#include "tests/support/matchers.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using testing::ElementsAre;

TEST(CheckpointState, IsAbsentWithoutAStateFile) {
  const TempFolder folder;
  EXPECT_FALSE(read_checkpoint_state(folder.path()).has_value());
}

TEST(CheckpointState, IsWrittenAsTensorFlowWritesIt) {
  const TempFolder folder;
  const fs::path prefix = folder / "model.ckpt-7";
  write_checkpoint_state(folder / "./", {prefix, {prefix}});
  EXPECT_EQ(read_file(folder / "checkpoint"),
            read_file(test_data("formats/checkpoint_v2/checkpoint")));
}

TEST(CheckpointState, KeepsThePathOfACheckpointElsewhere) {
  const TempFolder folder;
  write_checkpoint_state(folder.path(), {folder / "b", {"/else\"where/a", folder / "b"}});
  EXPECT_THAT(read_checkpoint_state(folder.path())->all,
              ElementsAre("/else\"where/a", folder / "b"));
}

TEST(CheckpointState, DecodesEscapesAndSkipsOtherFields) {
  const TempFolder folder;
  folder.write("checkpoint", R"(model_checkpoint_path: "\347\214\253\x41\'"
                                last_preserved_timestamp: 1.5)");
  EXPECT_EQ(read_checkpoint_state(folder.path())->latest, folder / "猫A'");
}

TEST(CheckpointState, PrefersTheCopyInItsOwnFolder) {
  const TempFolder folder;
  folder.write("original/model.ckpt-5.index", "");
  folder.write("copy/model.ckpt-5.index", "");
  const std::string original = folder / "original/model.ckpt-5";
  for (const std::string& stored : {original, std::string(R"(C:\\runs\\model.ckpt-5)")}) {
    folder.write("copy/checkpoint", "model_checkpoint_path: \"" + stored + "\"\r\n");
    EXPECT_EQ(read_checkpoint_state(folder / "copy")->latest, folder / "copy/model.ckpt-5");
  }
}

TEST(CheckpointState, RefusesAFileThatNamesNothing) {
  const TempFolder folder;
  const auto read = [&] { read_checkpoint_state(folder.path()); };
  folder.write("checkpoint", "");
  EXPECT_THAT(read, fails_with("names no latest checkpoint"));
  folder.write("checkpoint", "model_checkpoint_path: \"model.ck");
  EXPECT_THAT(read, fails_with("line 1", "double quotes"));
  folder.write("checkpoint", R"(model_checkpoint_path: "a\000b")");
  EXPECT_THAT(read, fails_with("line 1", "expected a path"));
}

TEST(FindCheckpoint, TakesAPrefixAnyFileOrTheFolder) {
  const fs::path folder = test_data("formats/checkpoint_v2_sharded");
  for (const char* name : {"model.ckpt-7", "model.ckpt-7.index", "model.ckpt-7.meta",
                           "model.ckpt-7.data-00002-of-00003", "checkpoint", ""}) {
    EXPECT_EQ(find_checkpoint(folder / name), folder / "model.ckpt-7") << name;
  }
}

TEST(FindCheckpoint, TakesTheStateFilesLatestElseTheHighestStep) {
  const TempFolder folder;
  folder.write("model.ckpt-9.index", "");
  folder.write("model.ckpt-10.index", "");
  EXPECT_EQ(find_checkpoint(folder.path()), folder / "model.ckpt-10");
  write_checkpoint_state(folder.path(), {folder / "model.ckpt-9"});
  EXPECT_EQ(find_checkpoint(folder.path()), folder / "model.ckpt-9");
  write_checkpoint_state(folder.path(), {folder / "model.ckpt-11"});
  EXPECT_EQ(find_checkpoint(folder.path()), folder / "model.ckpt-10");
}

TEST(FindCheckpoint, TakesAnOnlyCheckpointButDoesNotGuessAmongSeveral) {
  const TempFolder folder;
  folder.write("a.ckpt.index", "");
  EXPECT_EQ(find_checkpoint(folder.path()), folder / "a.ckpt");
  folder.write("b.ckpt.index", "");
  EXPECT_THAT([&] { find_checkpoint(folder.path()); }, fails_with("several checkpoints"));
}

TEST(FindCheckpoint, SaysWhatIsThereInstead) {
  const TempFolder folder;
  folder.write("net.tar.gz", "");
  EXPECT_THAT([&] { find_checkpoint(folder.path()); }, fails_with("no checkpoint", "net.tar.gz"));
  EXPECT_THAT([&] { find_checkpoint(folder / "net"); }, fails_with("net.index is missing"));
  EXPECT_THAT([&] { find_checkpoint(folder / "a/b"); }, fails_with("does not exist"));
}

TEST(FindCheckpoint, TakesV1ByAnyOfItsNames) {
  const fs::path folder = test_data("formats/checkpoint_v1_sharded");
  for (const char* name : {"model.ckpt-7", "model.ckpt-7-00001-of-00003", "model.ckpt-7-*",
                           R"(model.ckpt-7-?????-of-00003)", "checkpoint", ""}) {
    EXPECT_EQ(find_checkpoint(folder / name), folder / "model.ckpt-7") << name;
  }
}

TEST(FindCheckpoint, KnowsALoneV1FileByItsContents) {
  const TempFolder folder;
  folder.write("README", "Trained in 2016, for as long as it takes to fill forty-eight bytes.");
  fs::copy(test_data("formats/checkpoint_v1/model.ckpt-7"), folder / "weights");
  EXPECT_EQ(find_checkpoint(folder.path()), folder / "weights");
}

TEST(FindCheckpoint, NamesTheIndexThatALoneDataFileLacks) {
  const TempFolder folder;
  folder.write("net.ckpt.data-00000-of-00001", "");
  EXPECT_THAT([&] { find_checkpoint(folder.path()); }, fails_with("net.ckpt.index is missing"));
}

TEST(FindCheckpoint, FollowsARealFolderFromWindows) {
  const auto folder = public_data("checkpoints/index_only/windows_train_dir");
  if (!folder) GTEST_SKIP() << kNoPublicData;
  EXPECT_EQ(read_checkpoint_state(*folder)->all.size(), 5);
  EXPECT_EQ(find_checkpoint(*folder), *folder / "model.ckpt-327755");
}

}  // namespace
}  // namespace tic
