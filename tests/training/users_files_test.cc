// No command empties or replaces a file that it did not write.

#include <sys/stat.h>

#include "base/folders.h"
#include "io/checkpoints/checkpoint_files.h"
#include "tests/support/mishaps.h"

namespace tic {
namespace {

class UsersFiles : public MishapTest {
 protected:
  // Another trainer's log is the likeliest file to be taken for ours.
  static constexpr std::string_view kMine = "{\"step\":7,\"loss\":0.5,\"accuracy\":0.9}\n";

  static Words validated(int steps) {
    return tiny(steps) + Words{"--eval_every_n_steps=1", "--eval_split_name=test"};
  }

  void expect_refusal_to_replace(const std::string& name, const Words& words) const {
    const fs::path file = folder.write(name, kMine);
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, 1) << name;
    EXPECT_THAT(outcome.log, has_all(name + " exists", "move that file away"));
    EXPECT_EQ(read_file(file), kMine);
    fs::remove(file);
  }
};

TEST_F(UsersFiles, NamedAsMetricsStopARunBeforeItWritesAnything) {
  expect_refusal_to_replace("run/metrics.jsonl", tiny(1));
  expect_refusal_to_replace("run/validation.jsonl", validated(1));
  EXPECT_TRUE(fs::is_empty(folder / "run"));
}

TEST_F(UsersFiles, ThatARunDoesNotNeedStayAsTheyAre) {
  for (const char* name : {"run/validation.jsonl", "run/report.html"}) folder.write(name, kMine);
  succeed(tiny(1));
  succeed(tiny(2));
  EXPECT_EQ(read_file(folder / "run/validation.jsonl"), kMine);
  EXPECT_EQ(read_file(folder / "run/report.html"), kMine);
}

TEST_F(UsersFiles, AreToldFromMetricsThatACrashCutOff) {
  for (const std::string& left : Words{R"({"st)", R"({"step":1,"lo)", std::string(20, '\0')}) {
    fs::remove_all(folder / "run");
    folder.write("run/metrics.jsonl", left);
    succeed(tiny(1));
    EXPECT_EQ(losses().size(), 1);
  }
}

TEST_F(UsersFiles, NamedAsARunsRecordAreCopiedToNamesThatAreFree) {
  write_photos("photos", 2);
  folder.write("net.yaml", "{name: N, image_size: 8, heads: [{name: A}, {name: B}]}");
  for (const std::string name :
       {"model_file.yaml", "labels.B.txt", "flags.txt", "flags.original.txt"}) {
    folder.write("run/" + name, "my " + name);
  }
  succeed({"--model_file=net.yaml", "--dataset_dir=photos", "--train_dir=run", "--clone_on_cpu",
           "--batch_size=2", "--max_number_of_steps=1"});
  EXPECT_EQ(read_file(folder / "run/model_file.original.yaml"), "my model_file.yaml");
  EXPECT_EQ(read_file(folder / "run/labels.B.original.txt"), "my labels.B.txt");
  EXPECT_EQ(read_file(folder / "run/flags.original.txt"), "my flags.original.txt");
  EXPECT_EQ(read_file(folder / "run/flags.original.original.txt"), "my flags.txt");
}

TEST_F(UsersFiles, AreNotReplacedByAReport) {
  succeed(tiny(1));
  expect_refusal_to_replace("page.html", {"report", "run", "--output_file=page.html"});

  const std::string weights = checkpoint_bytes();
  const std::string data = data_file("run/model.ckpt-1", 0, 1);
  fs::create_symlink("/proc/self/fd/1", folder / "stdout");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  for (const std::string& name : Words{data, "stdout", "pipe"}) {
    EXPECT_EQ(run({"report", "run", "--output_file=" + name}).status, 1) << name;
  }
  EXPECT_TRUE(checkpoint_bytes() == weights);
  EXPECT_TRUE(fs::is_symlink(folder / "stdout"));
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
  succeed({"report", "run"});  // It replaces the one that the run wrote.
}

TEST_F(UsersFiles, AreNotReplacedByAPreview) {
  const Words preview = Words{"inspect", "--preview_file=photos/dark/0.png"} + lenet(0);
  write_photos("photos", 1);
  const std::string photo = read_file(folder / "photos/dark/0.png");
  EXPECT_EQ(run(preview).status, 1);
  EXPECT_EQ(read_file(folder / "photos/dark/0.png"), photo);

  fs::remove(folder / "photos/dark/0.png");
  succeed(preview);
  succeed(preview);
}

TEST_F(UsersFiles, AreNotReplacedByEvalsTables) {
  succeed(tiny(1));
  const Words eval = {"eval", "--checkpoint_path=run", "--eval_dir=out", "--clone_on_cpu"};
  for (const std::string name : {"per_class.csv", "confused_pairs.csv", "predictions.csv",
                                 "confusion_matrix.csv", "evaluation.json"}) {
    expect_refusal_to_replace("out/" + name, eval);
    EXPECT_TRUE(fs::is_empty(folder / "out"));
  }
  succeed(eval);
  succeed(eval);
}

TEST_F(UsersFiles, ThatArePipesAreNotReplacedByAConversion) {
  write_photos("photos", 10);
  make_folders(folder / "out");
  ASSERT_EQ(mkfifo((folder / "out/labels.txt").c_str(), 0600), 0);
  const Outcome outcome = run({"convert", "--source=photos", "--dataset_dir=out", "--overwrite"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("out/labels.txt", "a pipe"));
  EXPECT_TRUE(fs::is_fifo(folder / "out/labels.txt"));
}

}  // namespace
}  // namespace tic
