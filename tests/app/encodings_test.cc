// Names from the file system may be any bytes. A user's text files must be UTF-8 or marked UTF-16.

#include "tests/support/program.h"

namespace tic {
namespace {

using testing::HasSubstr;

// A run on Latin-1 folder names, as an archive from an old Windows unpacks.
class NamesOfAnyBytes : public ProgramTest {
 protected:
  NamesOfAnyBytes() {
    write_photos(photos, 10);
    fs::rename(folder / photos / "dark", folder / photos / dark);
  }

  static Words train_on(const std::string& dataset) {
    return {
        "train",          "--dataset_dir=" + dataset, "--train_dir=run",      "--model_name=lenet",
        "--batch_size=4", "--max_number_of_steps=2",  "--log_every_n_steps=1"};
  }

  const std::string photos = "Fot\xF3s";
  const std::string dark =
      "tr\xFC"
      "b";
};

TEST_F(NamesOfAnyBytes, TrainResumeEvaluateAndPredict) {
  succeed(train_on(photos));
  // Release 0.1.0 stored the same bytes.
  EXPECT_EQ(read_file(folder / "run/labels.txt"), "0:light\n1:" + dark + "\n");
  EXPECT_THAT(read_file(folder / "run/flags.txt"), HasSubstr(photos));
  const std::string metrics = read_file(folder / "run/metrics.jsonl");

  succeed({"train", "--train_dir=run", "--max_number_of_steps=3"});
  succeed({"train", "--flagfile=run/flags.txt", "--max_number_of_steps=4"});
  EXPECT_THAT(read_file(folder / "run/metrics.jsonl"), testing::StartsWith(metrics));
  succeed({"eval", "--checkpoint_path=run", "--dataset_dir=" + photos});
  succeed({"report", "run"});
  for (const Words& names : {Words{}, Words{"--labels_file=run/labels.txt"}}) {
    EXPECT_THAT(succeed(Words{"predict", "--checkpoint_path=run", photos} + names).output,
                HasSubstr(" " + dark));
  }
}

TEST_F(NamesOfAnyBytes, SurviveConversionToShards) {
  succeed({"convert", "--source=" + photos, "--dataset_dir=shards"});
  succeed(train_on("shards"));
  EXPECT_EQ(read_file(folder / "run/labels.txt"), "0:light\n1:" + dark + "\n");
}

TEST_F(NamesOfAnyBytes, AreRefusedInAUsersFlagFile) {
  folder.write("mine.flags", "--batch_size=4\n--dataset_dir=" + photos + "\n");
  const Outcome outcome = run({"train", "--flagfile=mine.flags"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.log, has_all("mine.flags, line 2", "as UTF-8"));
}

}  // namespace
}  // namespace tic
