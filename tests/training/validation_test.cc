#include <csignal>

#include "base/text.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/support/mishaps.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Validating : public MishapTest {
 protected:
  static Words every(int n, int steps) {
    return tiny(steps) + Words{"--learning_rate=0.01", "--optimizer=momentum",
                               "--eval_split_name=test", fmt::format("--eval_every_n_steps={}", n)};
  }

  std::vector<Json> validations(const std::string& train_dir = "run") const {
    std::vector<Json> entries;
    for (const std::string& line :
         split_lines(read_file(folder / train_dir / "validation.jsonl"))) {
      entries.push_back(Json::parse(line));
    }
    return entries;
  }

  std::vector<int> validated_steps() const {
    std::vector<int> steps;
    for (const Json& entry : validations()) steps.push_back(entry["step"]);
    return steps;
  }

  Json eval(const std::string& checkpoint) const {
    return Json::parse(
        succeed({"eval", "--json", "--clone_on_cpu", "--checkpoint_path=" + checkpoint}).output);
  }
};

TEST_F(Validating, GivesEvalsScoresOfTheAveragesAndKeepsTheBest) {
  const Words words = {"--moving_average_decay=0.9",
                       "--num_clones=2",
                       "--num_threads=2",
                       "--save_interval_steps=3",
                       "--model_file=configs://five_layers.yaml",
                       "--train_image_size=12"};
  EXPECT_THAT(succeed(every(3, 8) + words).log,
              has_all("with the moving averages",
                      "validation at step 3: accuracy = ", "eval --checkpoint_path=run/best"));
  ASSERT_THAT(validated_steps(), ElementsAre(3, 6, 8));

  const std::vector<Json> entries = validations();
  for (const Json& entry : entries) {
    const Json scored = eval("run/model.ckpt-" + entry["step"].dump());
    EXPECT_EQ(entry["examples"], scored["examples"]);
    EXPECT_EQ(entry["accuracy"], scored["accuracy"]);
    EXPECT_NEAR(entry["loss"], scored["loss"], 1e-5);
  }
  const Json best = std::ranges::max(entries, {}, [](const Json& entry) {
    return std::pair<double, double>(entry["accuracy"], -entry["loss"].get<double>());
  });
  const Json kept = eval("run/best");
  EXPECT_EQ(kept["global_step"], best["step"]);
  EXPECT_NEAR(kept["loss"], best["loss"], 1e-5);
  EXPECT_EQ(numbered_checkpoints(folder / "run/best").size(), 1);
}

TEST_F(Validating, ChangesNothingThatIsTrained) {
  succeed(every(2, 5));
  expect_as_unbroken(every(0, 5));
}

TEST_F(Validating, IsOnWithEpochsIfThereIsAValidationSplit) {
  write_photos("photos/train", 4);
  const Words words = tiny(kEndless) + Words{"--dataset_dir=photos", "--num_epochs=2.5"};
  EXPECT_THAT(succeed(words + Words{"--train_dir=without"}).log,
              HasSubstr("Training without validation"));
  const Outcome asked = run(words + Words{"--eval_every_n_epochs=2"});
  EXPECT_EQ(asked.status, 1);
  EXPECT_THAT(asked.log, has_all("cannot validate", "--eval_split_name"));
  EXPECT_THAT(asked.log, Not(HasSubstr("--dataset_split_name")));

  write_photos("photos/val", 2);
  succeed(words);
  EXPECT_THAT(validated_steps(), ElementsAre(2, 4, 5));
  EXPECT_THAT(succeed(words + Words{"--train_dir=off", "--eval_every_n_epochs=0"}).log,
              Not(HasSubstr("validation at")));
}

TEST_F(Validating, StopsEarlyAndRemembersItsPatienceOverAResume) {
  const Words stuck = {"--learning_rate=0", "--early_stopping_patience=3"};
  succeed(every(2, 4) + stuck);
  EXPECT_THAT(
      succeed(every(2, kEndless) + stuck).log,
      has_all("Stopping early at step 8", "at step 2. That checkpoint", "Finished training!"));
  EXPECT_EQ(saved_step(), 8);
  EXPECT_THAT(succeed(every(2, kEndless) + stuck).log,
              has_all("Nothing to do", "Raise --early_stopping_patience"));
}

TEST_F(Validating, HasEachStepOnceAfterKillsAndSignals) {
  const Words words = every(2, 40) + Words{"--save_interval_steps=7"};
  int step = 0;
  for (const int signal : {SIGKILL, SIGTERM, SIGKILL}) {
    RunningProgram program = start(words + Words{"--max_number_of_steps=38"});
    if (step < 38) program.wait_for_log("global step");
    program.send(signal);
    program.wait();
    step = latest_checkpoint(folder / "run") ? saved_step() : 0;
  }
  succeed(words);
  succeed(words + Words{"--train_dir=whole"});
  EXPECT_EQ(validations(), validations("whole"));
  EXPECT_EQ(checkpoint_bytes("run/best"), checkpoint_bytes("whole/best"));
}

TEST_F(Validating, JudgesRepeatedStepsAsBeforeThoughTheRunIsMadeLonger) {
  succeed(every(2, 2));
  // What a kill leaves when it comes after the first best/ and before the first checkpoint.
  fs::create_directory(folder / "killed");
  for (const char* name : {"best", "flags.txt", "examples.bin"}) {
    fs::rename(folder / "run" / name, folder / "killed" / name);
  }
  succeed(every(2, 4) + Words{"--train_dir=killed"});
  succeed(every(2, 4) + Words{"--train_dir=whole"});
  EXPECT_EQ(validations("killed"), validations("whole"));
}

TEST_F(Validating, GivesWayToTheTimeLimitAndIsMadeUpFor) {
  EXPECT_THAT(succeed(every(1, 1) + Words{"--max_train_secs=0.0001"}).log,
              has_all("is left to the run that resumes", "Stopped after step 1"));
  EXPECT_THAT(validated_steps(), ElementsAre());
  succeed(every(1, 1));
  EXPECT_THAT(validated_steps(), ElementsAre(1));
}

TEST_F(Validating, SavesBeforeItFails) {
  write_photos("photos/train", 4);
  folder.write("photos/val/dark/broken.png", "\x89PNG\r\n\x1a\n");
  const Outcome outcome = run(tiny(9) + Words{"--dataset_dir=photos", "--eval_every_n_steps=3"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("validating step 3", "broken.png", "--eval_every_n_steps=0"));
  EXPECT_EQ(saved_step(), 3);
}

using Following = Validating;

TEST_F(Following, ScoresEachNewCheckpointUpToTheRunsLast) {
  RunningProgram follower =
      start({"eval", "--follow", "--json", "--clone_on_cpu", "--checkpoint_path=run"});
  follower.wait_for_log("Waiting for a new checkpoint");
  const Words one_step = {"--max_train_secs=0.0001"};
  succeed(tiny(2) + one_step);
  follower.wait_for_log("Waiting for a new checkpoint", 2);
  succeed(tiny(2));

  const Outcome outcome = follower.wait();
  EXPECT_EQ(outcome.status, 0) << outcome.log;
  std::vector<Json> scores;
  for (const std::string& line : split_lines(outcome.output)) scores.push_back(Json::parse(line));
  EXPECT_THAT(scores, ElementsAre(eval("run/model.ckpt-1"), eval("run/model.ckpt-2")));
}

TEST_F(Following, GivesUpInTime) {
  const Words words = {"eval", "--follow", "--follow_timeout_secs=0", "--clone_on_cpu"};
  EXPECT_THAT(run(words + Words{"--checkpoint_path=run"}).log, HasSubstr("no checkpoint came"));
  succeed(tiny(2) + Words{"--max_train_secs=0.0001"});
  EXPECT_THAT(succeed(words + Words{"--checkpoint_path=run"}).output, HasSubstr("eval/Accuracy"));
  EXPECT_EQ(run(words + Words{"--checkpoint_path=run/model.ckpt-1"}).status, 2);
}

}  // namespace
}  // namespace tic
