#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "tests/support/mishaps.h"

namespace tic {
namespace {

using testing::ContainsRegex;

// A run that hangs instead fails by ctest's time limit.
class Stall : public MishapTest {
 protected:
  static Words impatient(int steps = kEndless) {
    return tiny(steps) + Words{"--stall_timeout_secs=1"};
  }

  // The fault strikes once the run is under way. Returns the log.
  std::string expect_stall(const Words& words, const std::string& fault) const {
    RunningProgram program = start(words, fault);
    program.wait_for_log("global step 2:");
    begin_trouble();
    const Outcome outcome = program.wait();
    EXPECT_EQ(outcome.status, 4) << outcome.log;
    return outcome.log;
  }
};

TEST_F(Stall, InAReadNamesTheFileAndCostsNoStep) {
  const Words words = impatient() + Words{"--num_clones=2"};
  const std::string log = expect_stall(words, "hang pread .tfrecord");
  EXPECT_THAT(log, has_all("error: stalled", "clone 0: idle", "clone 1: idle",
                           fmt::format("step {}, waiting for input", saved_step() + 1),
                           "--stall_timeout_secs"));
  EXPECT_THAT(log, ContainsRegex("reading [^\n]*mnist_train.tfrecord"));
  expect_as_unbroken(words + Words{"--stall_timeout_secs=300"});
}

TEST_F(Stall, InASaveNamesTheFile) {
  EXPECT_THAT(
      expect_stall(impatient() + Words{"--save_interval_steps=1"}, "hang write model.ckpt"),
      ContainsRegex("waiting for the saver.*saver: saving step [0-9]+, writing run/model.ckpt-"));
}

TEST_F(Stall, EndsTheRunEvenIfItsLastSaveHangsToo) {
  const Words quiet = {"--log_every_n_steps=0", "--save_summaries_secs=0"};
  RunningProgram program = start(impatient() + quiet, "hang any /");
  program.wait_for_log("Length:");
  program.send(SIGUSR1);
  program.wait_for_log("Saved run/");
  begin_trouble();
  const Outcome outcome = program.wait();
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.log, ContainsRegex("waiting for input.*Saving checkpoint.*disk: hangs"));
}

TEST_F(Stall, BeforeTheFirstStepIsNoticedToo) {
  begin_trouble();
  const Outcome outcome = start(impatient(), "hang pread .tfrecord").wait();
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.log, ContainsRegex("reading [^\n]*mnist_train.tfrecord"));
}

TEST_F(Stall, IsNoticedByEachCommandThatRunsAModel) {
  write_photos("photos", 1);
  succeed(tiny(1));
  begin_trouble();
  const Words saved = {"--checkpoint_path=run"};
  const std::pair<Words, std::string> commands_and_files[] = {
      {Words{"eval"} + saved, ".tfrecord"},
      {Words{"predict", "photos"} + saved, ".png"},
      {{"benchmark", "--flagfile=run/flags.txt"}, ".tfrecord"}};
  for (const auto& [words, file] : commands_and_files) {
    const Outcome outcome =
        start(words + Words{"--stall_timeout_secs=0.5"}, "hang pread " + file).wait();
    EXPECT_EQ(outcome.status, 4) << outcome.log;
    EXPECT_THAT(outcome.log, ContainsRegex("stalled.*reading [^\n]*" + file));
  }
}

TEST_F(Stall, IsNotAProgramThatIsSlowToGiveTheListOrToTakeTheResults) {
  const std::string name(200, 'x');  // So that the results overfill a pipe.
  write_photos(name, 200);
  succeed(tiny(1));
  const std::string script = fmt::format(
      R"((sleep 2; echo {}) | "$0" "$@" | (read -r title; sleep 2; grep -c png))", name);
  const Outcome outcome = run({"-c", script, program_path(), "predict", "--checkpoint_path=run",
                               "--csv", "--top_k=1", "--stall_timeout_secs=1"},
                              "/bin/sh");
  EXPECT_EQ(outcome.output, "400\n") << outcome.log;
}

TEST_F(Stall, IsNotAStepThatTakesLongerThanTheTimeout) {
  const Words one_slow_reader = {"--batch_size=64", "--num_preprocessing_threads=1",
                                 "--learning_rate_decay_type=fixed"};
  const Outcome outcome = start(impatient(1) + one_slow_reader, "slow pread .tfrecord 20").wait();
  EXPECT_EQ(outcome.status, 0) << outcome.log;
}

TEST_F(Stall, IsNotAProcessThatWasSuspended) {
  RunningProgram program = start(impatient());
  program.wait_for_log("global step");
  program.send(SIGSTOP);
  std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  program.send(SIGCONT);
  program.send(SIGTERM);
  EXPECT_EQ(program.wait().status, 128 + SIGTERM);
}

}  // namespace
}  // namespace tic
