#include "base/text.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Train : public ProgramTest {
 protected:
  std::vector<int> steps_in_metrics() const {
    std::vector<int> steps;
    for (const std::string& line : split_lines(read_file(folder / "run/metrics.jsonl"))) {
      steps.push_back(Json::parse(line)["step"]);
    }
    return steps;
  }

  // With dropout, augmentation, batch norm, slots, powers, averages and a decaying rate.
  static Words busy_run(int steps) {
    return mobilenet(steps) + Words{"--num_clones=2",          "--optimizer=adam",
                                    "--opt_epsilon=1e-4",      "--moving_average_decay=0.9",
                                    "--dropout_keep_prob=0.5", "--num_epochs_per_decay=1",
                                    "--log_every_n_steps=2"};
  }
};

TEST_F(Train, LogsASummaryAndSlimsStepLine) {
  const Outcome outcome = succeed(lenet(10) + Words{"--num_clones=2"});
  EXPECT_THAT(outcome.log, has_all("lenet, 3,274,634 parameters", "10 classes", "2 clones",
                                   "8 in total", "Saving checkpoint to path run/model.ckpt"));
  EXPECT_THAT(outcome.log,
              ContainsRegex("global step 10: loss = [0-9]+\\.[0-9]{4} \\([0-9]+\\.[0-9]{3} "
                            "sec/step\\) [0-9.]+ images/sec, learning rate [0-9.]+, epoch [0-9.]+, "
                            "0s left, [0-9]+% waiting for input\n"));
  EXPECT_EQ(outcome.output, "");
  EXPECT_EQ(read_file(folder / "run/labels.txt"), read_file(test_data("formats/mnist/labels.txt")));
  EXPECT_THAT(steps_in_metrics(), ElementsAre(10));
}

TEST_F(Train, RepeatsBitForBitWhateverTheInputThreadsAndCache) {
  EXPECT_THAT(
      succeed(busy_run(6) + Words{"--num_preprocessing_threads=1", "--input_cache_mb=0"}).log,
      Not(HasSubstr("in memory")));
  EXPECT_THAT(
      succeed(busy_run(6) + Words{"--num_preprocessing_threads=5", "--train_dir=again"}).log,
      HasSubstr("Keeping the decoded pictures in memory"));
  succeed(busy_run(6) + Words{"--seed=1", "--train_dir=reseeded"});
  EXPECT_TRUE(checkpoint_bytes("again") == checkpoint_bytes());
  EXPECT_FALSE(checkpoint_bytes("reseeded") == checkpoint_bytes());
}

TEST_F(Train, ResumesToTheBitsOfAnUnbrokenRun) {
  succeed(busy_run(7) + Words{"--train_dir=unbroken"});
  succeed(busy_run(3));
  EXPECT_THAT(succeed(busy_run(7)).log, HasSubstr("Restoring parameters from run/model.ckpt-3"));
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("unbroken"));
  EXPECT_THAT(steps_in_metrics(), ElementsAre(2, 4, 6));
}

TEST_F(Train, ItsFlagFileRepeatsTheRun) {
  succeed(busy_run(3));
  EXPECT_THAT(read_file(folder / "run/flags.txt"),
              has_all("\n--optimizer=adam\n", "\n# --preprocessing_name=inception\n"));
  succeed({"--flagfile=run/flags.txt", "--train_dir=repeated"});
  EXPECT_TRUE(checkpoint_bytes("repeated") == checkpoint_bytes());
}

TEST_F(Train, DoesNoFurtherStepOnceFinished) {
  succeed(mobilenet(2));
  EXPECT_THAT(succeed(mobilenet(2)).log, HasSubstr("Nothing to do"));
  EXPECT_EQ(checkpoint().at("global_step").values<int64_t>()[0], 2);
}

TEST_F(Train, FallsBackToAnOlderCheckpointAndLogsEachStepOnce) {
  succeed(busy_run(2));
  succeed(busy_run(4));
  const std::string before = checkpoint_bytes();
  remove_checkpoint(folder / "run/model.ckpt-4");
  EXPECT_THAT(succeed(busy_run(4)).log, has_all("model.ckpt-4, which is missing", "model.ckpt-2"));
  EXPECT_TRUE(checkpoint_bytes() == before);
  EXPECT_THAT(steps_in_metrics(), ElementsAre(2, 4));
}

TEST_F(Train, ResumesFromCheckpointsThatNoStateFileNames) {
  succeed(mobilenet(2));
  succeed(mobilenet(10));
  fs::remove(folder / "run/checkpoint");
  EXPECT_THAT(succeed(mobilenet(11)).log, HasSubstr("Restoring parameters from run/model.ckpt-10"));
}

TEST_F(Train, SaysWhatChangedWhenItResumes) {
  succeed(mobilenet(1) + Words{"--moving_average_decay=0.9"});
  EXPECT_THAT(
      succeed(mobilenet(2) + Words{"--preprocessing_name=resize", "--moving_average_decay="}).log,
      has_all("--preprocessing_name from inception to resize",
              "--moving_average_decay from 0.9 to unset", "moving averages are dropped"));
}

TEST_F(Train, WritesOverNoFileOfTheUsers) {
  fs::copy(test_data("formats/imagenet"), folder / "run");
  folder.write("run/flags.txt", "--labels_offset=1\n");
  succeed(mobilenet(1) + Words{"--flagfile=run/flags.txt", "--dataset_dir=run"});
  EXPECT_EQ(read_file(folder / "run/labels.txt"),
            read_file(test_data("formats/imagenet/labels.txt")));
  EXPECT_EQ(read_file(folder / "run/flags.original.txt"), "--labels_offset=1\n");
}

TEST_F(Train, KeepsWithinOpenMpsLimits) {
  succeed(lenet(2) + Words{"--num_threads=1"});
  for (const std::string limit : {"OMP_THREAD_LIMIT=1", "OMP_NUM_THREADS=1"}) {
    const Words words = Words{limit, program_path()} + lenet(2) + Words{"--train_dir=" + limit};
    EXPECT_THAT(run(words, "/usr/bin/env").log, HasSubstr(", 1 thread)"));
    EXPECT_TRUE(checkpoint_bytes(limit) == checkpoint_bytes());
  }
}

TEST_F(Train, AsksWhichLevelOfFoldersHoldsTheClasses) {
  write_photos("photos/fold1", 4);
  write_photos("photos/fold2", 2);
  folder.write("photos/clips/1.mp4", "");
  const Words flags = mobilenet(0) + Words{"--dataset_dir=photos"};
  EXPECT_THAT(run(flags).log,
              has_all("error: ", "--label_key=folder:2", "clips is no class", "1.mp4"));
  EXPECT_THAT(succeed(flags + Words{"--label_key=folder:2"}).log,
              HasSubstr("Classes:   dark, light"));
}

TEST_F(Train, KeepsTheLastFiveCheckpoints) {
  succeed(mobilenet(8) + Words{"--save_interval_secs=1e-9", "--train_dir=run/"});
  std::vector<std::string> kept;
  for (const fs::path& prefix : checkpoints_in(folder / "run")) kept.push_back(prefix.filename());
  EXPECT_THAT(kept, ElementsAre("model.ckpt-4", "model.ckpt-5", "model.ckpt-6", "model.ckpt-7",
                                "model.ckpt-8"));
  EXPECT_EQ(read_checkpoint_state(folder / "run")->all.size(), 5);
}

TEST_F(Train, ResumesWithAnotherOptimizerAndCloneCount) {
  succeed(mobilenet(2));
  const Outcome outcome = succeed(mobilenet(3) + Words{"--optimizer=momentum", "--num_clones=2"});
  EXPECT_THAT(outcome.log, HasSubstr("start afresh"));
  EXPECT_EQ(checkpoint().at("input_position").values<int64_t>()[0], 2 * 4 + 8);
}

TEST_F(Train, GivesEachRunWithoutATrainDirANewFolder) {
  succeed(mobilenet(1) + Words{"--train_dir="});
  EXPECT_THAT(succeed(mobilenet(1) + Words{"--train_dir="}).log,
              has_all("--train_dir=runs/mobilenet_v1_025-2", "To resume"));
  EXPECT_THAT(read_file(folder / "runs/mobilenet_v1_025-2/flags.txt"), HasSubstr("# --train_dir="));
}

TEST_F(Train, LearnsFromClassFolders) {
  write_photos("photos", 60);
  // The rate ends at zero, so the statistics settle whatever the seed or the processor's rounding.
  succeed({"--dataset_dir=photos", "--model_name=mobilenet_v2_035", "--train_image_size=32",
           "--train_dir=run", "--optimizer=adam", "--opt_epsilon=1e-8", "--learning_rate=0.003",
           "--batch_size=16", "--max_number_of_steps=100", "--learning_rate_decay_type=polynomial",
           "--num_epochs_per_decay=10", "--end_learning_rate=0", "--batch_norm_decay=0.9"});
  const Json result = Json::parse(succeed({"eval", "--checkpoint_path=run", "--json"}).output);
  EXPECT_GE(result["examples"], 6);
  EXPECT_LE(result["examples"], 24);
  EXPECT_EQ(result["accuracy"], 1);
}

TEST_F(Train, RunsEachFamilyOnSlimsLayouts) {
  const auto on = [](const std::string& name) {
    return lenet(2) + Words{"--dataset_name=" + name, "--train_dir=" + name,
                            "--dataset_dir=" + test_data("formats/" + name).string()};
  };
  succeed(on("cifar10") + Words{"--model_name=cifarnet", "--use_grayscale"});
  EXPECT_EQ(checkpoint("cifar10").at("CifarNet/conv1/weights").shape(), (Shape{5, 5, 1, 64}));
  succeed(on("imagenet") + Words{"--model_name=inception_v3", "--train_image_size=107",
                                 "--labels_offset=1", "--optimizer=sgd", "--save_interval_secs=0"});
  EXPECT_EQ(checkpoint("imagenet").at("InceptionV3/AuxLogits/Conv2d_2b_1x1/biases").shape(),
            Shape{1000});
  EXPECT_EQ(
      Json::parse(succeed({"eval", "--checkpoint_path=imagenet", "--json"}).output)["examples"], 6);
}

TEST_F(Train, SlowInceptionOnTwoClonesOfRealImagenetShards) {
  const auto records = public_data("records/imagenet_layout");
  if (!records) GTEST_SKIP() << kNoPublicData;
  const Outcome outcome =
      succeed({"--model_name=inception_v3", "--dataset_name=imagenet", "--num_clones=2",
               "--clone_on_cpu=True", "--dataset_dir=" + records->string(), "--batch_size=4",
               "--max_number_of_steps=2", "--log_every_n_steps=1", "--dataset_split_name=train-*"});
  EXPECT_THAT(outcome.log, has_all("64 examples, 1,001 classes", "global step 2: loss = "));
}

TEST_F(Train, HelpShowsGroupsDefaultsAndExamples) {
  const std::string help = succeed({"--help"}).output;
  EXPECT_THAT(help, has_all("Examples:", "\nOptimizer:\n", "--batch_size=N", "Default: 32."));
  EXPECT_THAT(help, Not(HasSubstr("--max_num_batches")));
  EXPECT_THAT(succeed({"eval", "--help"}).output, has_all("--max_num_batches", "Default: 100."));
}

}  // namespace
}  // namespace tic
