#include <map>

#include "tests/support/program.h"
#include "tests/support/recorded.h"

// These check what is counted and reported, and never how long anything took.
namespace tic {
namespace {

using testing::HasSubstr;

class Benchmark : public ProgramTest {
 protected:
  static Words quick() {
    return {"benchmark",       "--model_name=lenet", "--batch_size=4",
            "--timed_steps=3", "--clone_on_cpu",     "--noceilings"};
  }

  std::string text_of(const Words& words) const { return succeed(quick() + words).output; }
  Json json_of(const Words& words) const { return Json::parse(text_of(words + Words{"--json"})); }
};

TEST_F(Benchmark, NeedsNoDataAndWritesNothing) {
  const Json result = json_of({"--train_dir=run", "--ceilings"});
  EXPECT_EQ(result["num_classes"], 1001);
  EXPECT_EQ(result["step_secs"]["count"], 3);
  EXPECT_DOUBLE_EQ(result["images_per_sec"], 4 / result["step_secs"]["median"].get<double>());
  EXPECT_GT(result["first_step_secs"], 0);
  EXPECT_GT(result["ceilings"]["flops_per_sec"], 0);
  EXPECT_GT(result["ceilings"]["bytes_per_sec"], 0);
  EXPECT_TRUE(result.at("input_images_per_sec").is_null());
  EXPECT_NE(result["verdict"], "not_judged");
  EXPECT_TRUE(fs::is_empty(folder.path()));

  // Four million weights, with their gradients and two slots.
  EXPECT_GT(result["peak_memory_mb"], 64);
}

TEST_F(Benchmark, RunsTheStepThatTrainingRunsOnItsFlagFile) {
  succeed(mobilenet(1) + Words{"--num_clones=2", "--seed=5", "--label_smoothing=0.1",
                               "--learning_rate_decay_type=fixed", "--log_every_n_steps=1"});
  const Json trained = Json::parse(read_file(folder / "run/metrics.jsonl"));
  const std::string saved = checkpoint_bytes();

  const Json result = json_of({"--flagfile=run/flags.txt", "--timed_steps=7"});
  EXPECT_FLOAT_EQ(result["first_loss"], trained["loss"]);
  EXPECT_EQ(result["num_clones"], 2);
  EXPECT_EQ(result["num_classes"], 5);
  EXPECT_EQ(result["step_secs"]["count"], 7);
  EXPECT_EQ(result["real_data"]["time_ratio"]["count"], 5);
  EXPECT_GT(result["input_images_per_sec"], 0);
  EXPECT_EQ(checkpoint_bytes(), saved);
}

TEST_F(Benchmark, TakesTheModelOfACheckpointAndTheFlagsOfARecipe) {
  succeed(mobilenet(0));
  const Json tuned = json_of({"--model_name=", "--checkpoint_path=run", "--plan_only"});
  EXPECT_EQ(tuned["model_name"], "mobilenet_v1_025");
  EXPECT_EQ(tuned["image_size"], 48);

  const Json recipe = json_of({"--recipe=fashion_mnist", "--dataset_dir=", "--plan_only"});
  EXPECT_EQ(recipe["batch_size"], 4) << "a given flag wins";
  EXPECT_EQ(recipe["image_size"], 64);
  EXPECT_EQ(recipe["num_clones"], 2);
}

TEST_F(Benchmark, CountsTheMultiplyAddsOfLeNet) {
  constexpr int64_t kConv1 = 28 * 28 * 25 * 3 * 32;
  constexpr int64_t kConv2 = 14 * 14 * 25 * 32 * 64;
  constexpr int64_t kFc3 = 3136 * 1024;
  constexpr int64_t kFc4 = 1024 * 1001;
  // Forward and both gradients, except for that of the pictures.
  EXPECT_EQ(json_of({"--plan_only"})["multiply_adds"],
            4 * (2 * kConv1 + 3 * (kConv2 + kFc3 + kFc4)));
  EXPECT_EQ(json_of({"--plan_only", "--trainable_scopes=LeNet/fc4"})["multiply_adds"],
            4 * (kConv1 + kConv2 + kFc3 + 2 * kFc4));
}

// The paper's 569 million, which fusion must not hide.
TEST_F(Benchmark, CountsTheMultiplyAddsOfMobileNet) {
  constexpr int64_t kFirstLayer = 112 * 112 * 27 * 32;
  const Json plan = json_of({"--plan_only", "--model_name=mobilenet_v1", "--batch_size=1"});
  EXPECT_NEAR((plan["multiply_adds"].get<double>() + kFirstLayer) / 3, 569e6, 0.5e6);
  EXPECT_GT(plan["bytes_moved"], 0);
  EXPECT_FALSE(plan.contains("images_per_sec"));
}

TEST_F(Benchmark, ProfilesEveryKernelOfTheStep) {
  const Words flags = {"--model_name=mobilenet_v1_025", "--train_image_size=32",
                       "--moving_average_decay=0.9"};
  const Json result = json_of(flags + Words{"--profile"});
  std::map<std::string, int> runs;
  int all_runs = 0;
  for (const Json& row : result["profile"]["ops"]) {
    runs[row["op"]] = row["runs"];
    all_runs += row["runs"].get<int>();
  }
  EXPECT_EQ(all_runs - runs["Upload"] - runs["Copy"], result["kernels"]);
  EXPECT_EQ(runs["ConvertPixels"], 1);
  EXPECT_GT(runs["MovingAverage"], 0);
  EXPECT_GT(runs["ApplyUpdate"], 0);
  EXPECT_THAT(result["profile"]["kernels"].dump(),
              HasSubstr(R"("op":"ConvertPixels","outputs":[[4,32,32,3]])"));
}

TEST_F(Benchmark, GivesAScalingTableInRisingOrder) {
  const Json result = json_of({"--num_clones=2,1,2"});
  ASSERT_EQ(result["scaling"].size(), 2);
  EXPECT_EQ(result["scaling"][0]["num_clones"], 1);
  EXPECT_EQ(result["scaling"][0]["speed_up"], 1);
  EXPECT_EQ(result["scaling"][1]["num_clones"], 2);
  EXPECT_DOUBLE_EQ(result["scaling"][1]["images_per_sec"], result["images_per_sec"]);
}

TEST_F(Benchmark, ReportsInWords) {
  write_photos("photos", 20);
  EXPECT_THAT(text_of({"--dataset_dir=photos", "--ceilings", "--num_clones=1,2", "--profile"}),
              has_all("lenet at 28 px, 2 classes", "the median of 3;",
                      "\nFirst step:", "\nPeak memory:", "\nInput alone:", "kept in memory",
                      "\nReal data:", "\nArithmetic:", "Winograd", "Speed-up", "Runs  Kernel",
                      "\nVerdict:"));
}

TEST_F(Benchmark, RefusesWhatItCannotDo) {
  const auto expect_refusal = [&](const Words& words, const std::string& message) {
    const Outcome outcome = run(quick() + words);
    EXPECT_EQ(outcome.status, 2) << words[0];
    EXPECT_THAT(outcome.log, HasSubstr(message));
    EXPECT_EQ(outcome.output, "");
  };
  expect_refusal({"--num_clones=1,two"}, "whole numbers, at least 1 and at most 256");
  expect_refusal({"--num_clones=0,1"}, "--num_clones=0,1 cannot be used");
  expect_refusal({"--num_clones=,"}, "with commas between them");
  expect_refusal({"--timed_steps=0"}, "at least 1");
  expect_refusal({"--plan_only", "--profile"}, "Leave one of them out");
  expect_refusal({"--labels_offset=1001"}, "leaves none of the 1001 classes");
}

}  // namespace
}  // namespace tic
