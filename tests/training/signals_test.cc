#include <chrono>
#include <csignal>
#include <thread>

#include "tests/support/mishaps.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using Signal = MishapTest;

TEST_F(Signal, EachThatStopsARunLetsItFinishItsStepAndSave) {
  std::signal(SIGHUP, SIG_DFL);  // The tests themselves may run under nohup.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    RunningProgram program = start(tiny(kEndless));
    program.wait_for_log("global step", 2);
    program.send(signal);
    const Outcome outcome = program.wait();
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_THAT(outcome.log, has_all(fmt::format("Stopped after step {},", saved_step()),
                                     "To resume: --train_dir=run"));
    EXPECT_EQ(losses().size(), saved_step());
  }
  expect_as_unbroken(tiny(kEndless));
  EXPECT_THAT(hidden_files(), IsEmpty());
}

TEST_F(Signal, ASecondEndsARunThatIsStuck) {
  for (const int second : {SIGINT, SIGTERM}) {
    RunningProgram program = start(tiny(kEndless), "hang write metrics.jsonl");
    program.wait_for_log("global step");
    begin_trouble();
    program.wait_for_log("disk: hangs");
    program.send(SIGINT);
    program.wait_for_log("A second Ctrl-C");
    std::this_thread::sleep_for(std::chrono::milliseconds(150));  // Or it counts as the same one.
    program.send(second);
    EXPECT_EQ(program.wait().status, 128 + second);
    EXPECT_THAT(checkpoint_names(), IsEmpty());
    end_trouble();
  }
}

TEST_F(Signal, TheFirstEndsARunThatHasNotBegun) {
  begin_trouble();
  RunningProgram program = start(tiny(kEndless), "hang pread .tfrecord");
  program.wait_for_log("disk: hangs");
  program.send(SIGTERM);
  EXPECT_EQ(program.wait().status, 128 + SIGTERM);
  EXPECT_FALSE(fs::exists(folder / "run"));
}

TEST_F(Signal, Usr1SavesAndGoesOn) {
  RunningProgram program = start(tiny(kEndless));
  program.wait_for_log("global step");
  program.send(SIGUSR1);
  program.wait_for_log("Saved run/model.ckpt-");
  program.wait_for_log(fmt::format("global step {}:", saved_step() + 2));
  program.send(SIGKILL);
  program.wait();
  EXPECT_EQ(checkpoint_names().size(), 1);
  succeed(tiny(saved_step() + 1));
  expect_as_unbroken(tiny(kEndless));
}

TEST_F(Signal, ALogThatNobodyReadsAnyMoreDoesNotEndTheRun) {
  run(Words{"-c", R"("$0" "$@" 2>&1 | true)", program_path()} + tiny(20), "/bin/sh");
  EXPECT_THAT(checkpoint_names(), ElementsAre("model.ckpt-20"));
}

using TimeLimit = MishapTest;

TEST_F(TimeLimit, SavesAndExitsWithZeroAfterAtLeastOneStep) {
  const Words words = tiny(kEndless) + Words{"--max_train_secs=1e-6"};
  EXPECT_THAT(succeed(words).log, has_all("Stopped after step 1, as --max_train_secs is up"));
  succeed(words);
  EXPECT_EQ(saved_step(), 2);
  EXPECT_THAT(succeed(tiny(5) + Words{"--max_train_secs=1e6"}).log, has_all("Finished training"));
  expect_as_unbroken(tiny(5));
}

}  // namespace
}  // namespace tic
