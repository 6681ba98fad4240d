#include "base/files.h"
#include "base/text.h"
#include "tests/support/program.h"

namespace tic {
namespace {

using testing::Contains;
using testing::ElementsAre;

class LargeInstallation : public ProgramTest {
 protected:
  void SetUp() override {
    const Outcome outcome =
        run({"--install", TIC_BUILD, "--component", "program", "--prefix", prefix}, TIC_CMAKE);
    ASSERT_EQ(outcome.status, 0) << outcome.log;
  }

  // What bash offers for the last word.
  Words completions(const Words& typed) const {
    const std::string script = R"(source "$1"
        COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
        _train_image_classifier "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\n' "${COMPREPLY[@]}")";
    const Words words = {"-c", script, "bash",
                         prefix / "share/bash-completion/completions/train_image_classifier",
                         prefix / "bin/train_image_classifier"};
    return split_lines(run(words + typed, "/bin/bash").output);
  }

  fs::path prefix = folder / "prefix";
};

TEST_F(LargeInstallation, WorksUnderEachName) {
  const fs::path bin = prefix / "bin";
  write_photos("photos", 20);
  EXPECT_EQ(
      run({"--source=photos", "--dataset_dir=shards"}, bin / "download_and_convert_data").status,
      0);
  const Words train = {"--recipe=fashion_mnist_five_layers", "--dataset_dir=shards",
                       "--num_epochs=1", "--clone_on_cpu", "--train_dir=run"};
  EXPECT_EQ(run(train, bin / "train_image_classifier").status, 0);
  EXPECT_THAT(
      run({"--checkpoint_path=run", "--clone_on_cpu"}, bin / "eval_image_classifier").output,
      has_all("eval/Accuracy["));
  EXPECT_TRUE(fs::exists(prefix / "share/doc/train-image-classifier/configs/finetune.flags"));
}

TEST_F(LargeInstallation, HasAManPageOfEveryCommandsFlags) {
  EXPECT_THAT(read_file(prefix / "share/man/man1/eval_image_classifier.1"),
              has_all(".SH TRAIN", "num_clones", ".SH EXPORT", "output_file", ".SH DOCTOR",
                      "burn_in_secs"));
}

TEST_F(LargeInstallation, CompletesCommandsFlagsAndChoices) {
  EXPECT_THAT(completions({"ex"}), ElementsAre("export"));
  EXPECT_THAT(completions({"--num_cl"}), ElementsAre("--num_clones="));
  EXPECT_THAT(completions({"predict", "--top"}), ElementsAre("--top_k="));
  EXPECT_THAT(completions({"--optimizer", "=", "adam"}), ElementsAre("adam", "adamw"));
  EXPECT_THAT(completions({"--model_name", "="}), Contains("inception_v3"));
}

}  // namespace
}  // namespace tic
