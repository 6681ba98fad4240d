#include "io/checkpoints/safetensors_index.h"

#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/io/made_files.h"
#include "tests/support/matchers.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class ShardedSafetensors : public testing::Test {
 protected:
  fs::path write_shard(const std::string& file, const std::string& tensor, float value) const {
    const std::string header =
        "{\"" + tensor + R"(":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}})";
    return folder.write(file, safetensors_bytes(header, to_bytes(value)));
  }

  CheckpointReader open() const { return CheckpointReader(find_checkpoint(folder.path())); }

  TempFolder folder;
  fs::path first = write_shard("model-00001-of-00002.safetensors", "a", 1.5);
  fs::path second = write_shard("model-00002-of-00002.safetensors", "b", -2);
  fs::path index = folder.write("model.safetensors.index.json", R"({
      "metadata": {"total_size": 8},
      "weight_map": {"a": "model-00001-of-00002.safetensors",
                     "b": "model-00002-of-00002.safetensors"}})");
};

TEST_F(ShardedSafetensors, AreOneCheckpointByTheirFolderOrAnyFile) {
  for (const fs::path& path : {folder.path(), index, second}) {
    const CheckpointReader reader(find_checkpoint(path));
    EXPECT_THAT(floats_of(reader.read("a")), testing::ElementsAre(1.5));
    EXPECT_THAT(floats_of(reader.read("b")), testing::ElementsAre(-2));
  }
}

TEST_F(ShardedSafetensors, YieldToAWholeFile) {
  write_shard("model.safetensors", "a", 7);
  EXPECT_THAT(floats_of(open().read("a")), testing::ElementsAre(7));
}

TEST_F(ShardedSafetensors, SayWhichFileIsMissing) {
  fs::remove(second);
  EXPECT_THAT([&] { open(); }, fails_with("model-00002-of-00002.safetensors, which is missing"));
  fs::remove(index);
  EXPECT_THAT([&] { open(); }, fails_with("model.safetensors.index.json is missing"));
}

TEST_F(ShardedSafetensors, MustBeNamedByTheIndexAndLieBesideIt) {
  for (const std::string file : {R"("../other.safetensors")", R"("/other")", R"("")", "3"}) {
    write_file(index, R"({"weight_map": {"a": )" + file + "}}");
    EXPECT_THAT([&] { open(); }, fails_with("the file of a", "beside the index")) << file;
  }
  write_file(index, R"({"metadata": {}})");
  EXPECT_THAT([&] { open(); }, fails_with("has no weight_map"));
}

}  // namespace
}  // namespace tic
