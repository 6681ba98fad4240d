#include <cerrno>
#include <cmath>
#include <csignal>
#include <functional>

#include "base/text.h"
#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/support/events.h"
#include "tests/support/mishaps.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Saving : public MishapTest {
 protected:
  static Words each_step() { return {"--save_interval_steps=1"}; }
};

TEST_F(Saving, FollowsTheIntervalInStepsAndKeepsAsManyAsAsked) {
  succeed(tiny(7) + Words{"--save_interval_steps=2", "--max_to_keep=0"});
  EXPECT_THAT(checkpoint_names(),
              ElementsAre("model.ckpt-2", "model.ckpt-4", "model.ckpt-6", "model.ckpt-7"));
  succeed(tiny(10) + Words{"--save_interval_steps=3", "--max_to_keep=2"});
  EXPECT_THAT(checkpoint_names(), ElementsAre("model.ckpt-9", "model.ckpt-10"));
}

TEST_F(Saving, DoesNotHoldUpTheStepsAndWritesTheWeightsOfItsOwn) {
  begin_trouble();
  RunningProgram program = start(tiny(9) + Words{"--save_interval_steps=5"}, "hang write .ckpt");
  program.wait_for_log("global step 9:");
  EXPECT_THAT(checkpoint_names(), IsEmpty());
  end_trouble();
  EXPECT_EQ(program.wait().status, 0);
  succeed(tiny(5) + Words{"--train_dir=five"});
  EXPECT_TRUE(checkpoint_bytes("run/model.ckpt-5") == checkpoint_bytes("five"));
}

TEST_F(Saving, SyncsBeforeItRenamesAndRemovesOnlyAfterwards) {
  succeed(tiny(1));
  const std::string log = start(tiny(2) + Words{"--max_to_keep=1"}, "trace any run").wait().log;
  Words calls;
  for (const std::string& line : split_lines(log.substr(log.find("Saving checkpoint")))) {
    if (!line.starts_with("disk: ") || line.starts_with("disk: write") ||
        line.starts_with("disk: pread") || line.ends_with(".in_transit")) {
      continue;
    }
    fs::path call = line.substr(line.find(' ') + 1);
    if (call.extension() == ".partial") call = call.stem().stem();
    calls.push_back(call.string().substr(0, call.string().find("-00000")));
  }
  EXPECT_THAT(calls,
              ElementsAre("fsync metrics.jsonl",  //
                          "fsync .model.ckpt-2.data", "rename model.ckpt-2.data", "fsync run",
                          "fsync .model.ckpt-2.index", "rename model.ckpt-2.index", "fsync run",
                          "fsync .checkpoint", "rename checkpoint", "fsync run",
                          "remove model.ckpt-1.index", "remove model.ckpt-1.data",
                          "fsync .report.html", "rename report.html", "fsync run"));
}

TEST_F(Saving, ThatFailsAtAnyPointSpoilsNothing) {
  succeed(tiny(1));
  const std::string before = checkpoint_bytes();
  begin_trouble();
  for (const char* point : {"write .data", "write .index", "write .checkpoint.", "fsync .data",
                            "close .index.", "rename .index", "rename run/checkpoint"}) {
    SCOPED_TRACE(point);
    const Outcome outcome =
        start(tiny(2) + Words{"--max_to_keep=1"}, fmt::format("fail {} {}", point, ENOSPC)).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, has_all("No space left", "Free some space",
                                     "The latest checkpoint is run/model.ckpt-1"));
    EXPECT_THAT(outcome.log, Not(HasSubstr("Finished")));
    EXPECT_TRUE(checkpoint_bytes() == before);
    EXPECT_FALSE(fs::exists(data_file(folder / "run/model.ckpt-2", 0, 1)));
    EXPECT_THAT(hidden_files(), IsEmpty());
  }
}

TEST_F(Saving, FailsIfAFolderCannotBeSynced) {
  begin_trouble();
  const Words words = tiny(1) + Words{"--train_dir=outer/run"};
  const Outcome outcome = start(words, fmt::format("fail fsync outer {}", EIO)).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("cannot sync outer", "Input/output error"));
}

TEST_F(Saving, GoesOnAndSaysSoIfTheMetricsCannotBeSyncedOrClosed) {
  begin_trouble();
  for (const std::string call : {"fsync", "close"}) {
    fs::remove_all(folder / "run");
    const Outcome outcome = start(tiny(1), fmt::format("fail {} run/metrics {}", call, EIO)).wait();
    EXPECT_EQ(outcome.status, 0) << call;
    EXPECT_THAT(outcome.log, HasSubstr("run/metrics.jsonl: Input/output error")) << call;
    EXPECT_EQ(saved_step(), 1);
  }
}

TEST_F(Saving, OutlastsADiskThatIsFullForAWhile) {
  RunningProgram program = start(tiny(kEndless), fmt::format("fail write /run/ {}", ENOSPC));
  program.wait_for_log("global step 2:");
  begin_trouble();
  program.send(SIGUSR1);
  for (const char* warning : {"A save failed", "Holding the metrics back", "Leaving events out"}) {
    program.wait_for_log(warning);
  }
  end_trouble();
  program.send(SIGUSR1);
  program.wait_for_log("Saved run/");
  program.wait_for_log(fmt::format("global step {}:", saved_step() + 1));
  program.send(SIGTERM);
  EXPECT_EQ(program.wait().status, 128 + SIGTERM);
  expect_as_unbroken(tiny(kEndless));
  EXPECT_EQ(read_events(folder / "run").back().step, saved_step());
}

TEST_F(Saving, ThatKeepsFailingEndsTheRun) {
  const Words limited = {"-c", R"(ulimit -f 200; exec "$0" "$@")", program_path()};
  const Outcome outcome = run(limited + tiny(50) + each_step(), "/bin/sh");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("3 saves in a row have failed", "ulimit -f"));
  EXPECT_LE(losses().size(), 4);
}

TEST_F(Saving, RemovesNothingThatIsNotItsOwn) {
  succeed(tiny(2) + each_step());
  NamedTensors slims = checkpoint("run/model.ckpt-1");
  slims.erase("input_position");
  write_checkpoint(folder / "run/model.ckpt-1", slims);
  write_checkpoint(folder / "run/model.ckpt-0", checkpoint());  // Not in the list.
  const Words others = {"model.ckpt-2.notes", ".photo.jpg.12.partial"};
  for (const std::string& name : others) folder.write("run/" + name, "");

  succeed(tiny(4) + each_step() + Words{"--max_to_keep=1"});
  EXPECT_THAT(checkpoint_names(), ElementsAre("model.ckpt-0", "model.ckpt-1", "model.ckpt-4"));
  for (const std::string& name : others) EXPECT_TRUE(fs::exists(folder / "run" / name)) << name;
}

using Resuming = Saving;

TEST_F(Resuming, PassesOverANewestCheckpointThatIsDamaged) {
  const fs::path index = folder / "run/model.ckpt-3.index";
  const fs::path data = data_file(folder / "run/model.ckpt-3", 0, 1);
  const std::function<void()> damages[] = {
      [&] { fs::resize_file(data, 1000); }, [&] { fs::remove(data); },
      [&] { write_file(data, read_file(data).replace(5000, 4, "rot!")); },
      [&] { fs::resize_file(index, 0); }, [&] { fs::resize_file(index, 100); }};
  succeed(tiny(3) + each_step());
  const std::string sound = checkpoint_bytes();
  for (const auto& damage : damages) {
    damage();
    EXPECT_THAT(succeed(tiny(3)).log, has_all("damaged checkpoint run/model.ckpt-3",
                                              "Restoring parameters from run/model.ckpt-2"));
    EXPECT_TRUE(checkpoint_bytes() == sound);
    EXPECT_EQ(losses().size(), 3);
  }
}

TEST_F(Resuming, TakesNoFaultOfTheStorageForDamage) {
  succeed(tiny(3) + each_step());
  const std::string list = read_file(folder / "run/checkpoint");
  begin_trouble();
  for (const char* point : {"pread -3.data", "pread -3.index", "pread run/checkpoint",
                            "stat -3.data", "stat -3.index", "stat run/checkpoint", "stat run"}) {
    SCOPED_TRACE(point);
    const Outcome outcome = start(tiny(4), fmt::format("fail {} {}", point, EIO)).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, has_all("Input/output error", "Check the disk"));
    EXPECT_THAT(outcome.log, Not(HasSubstr("damaged")));
    EXPECT_EQ(read_file(folder / "run/checkpoint"), list);
    EXPECT_EQ(losses().size(), 3);
  }
  EXPECT_THAT(succeed(tiny(4)).log, HasSubstr("Restoring parameters from run/model.ckpt-3"));
}

TEST_F(Resuming, SaysHowToGiveUpACheckpointThatStaysUnreadable) {
  succeed(tiny(2) + each_step());
  begin_trouble();
  const std::string fault = fmt::format("fail pread -2.data {}", EIO);
  EXPECT_THAT(start(tiny(3), fault).wait().log, HasSubstr("move run/model.ckpt-2.index away"));
  fs::rename(folder / "run/model.ckpt-2.index", folder / "aside");
  const Outcome outcome = start(tiny(3), fault).wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.log, HasSubstr("Restoring parameters from run/model.ckpt-1"));
}

TEST_F(Resuming, NeverStartsAfreshOverDamagedCheckpoints) {
  succeed(tiny(1));
  fs::resize_file(folder / "run/model.ckpt-1.index", 10);
  const Outcome outcome = run(tiny(2));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("run cannot be resumed", "a new --train_dir"));
  EXPECT_EQ(losses().size(), 1);
}

TEST_F(Resuming, MendsADamagedList) {
  succeed(tiny(2) + each_step());
  folder.write("run/checkpoint", "");
  EXPECT_THAT(succeed(tiny(2)).log, has_all("their list is damaged", "at step 2 already"));
  EXPECT_EQ(read_checkpoint_state(folder / "run")->latest.filename(), "model.ckpt-2");
}

TEST_F(Resuming, WarnsOfADatasetThatHasGrown) {
  const Words photos = {"--dataset_dir=photos", "--validation_fraction=0"};
  write_photos("photos", 4);
  succeed(tiny(1) + photos);
  EXPECT_THAT(succeed(tiny(2) + photos).log, Not(HasSubstr("order changes")));
  write_photos("photos", 5);
  EXPECT_THAT(succeed(tiny(3) + photos).log, HasSubstr("10 examples, where there were 8"));
}

// No later version may change the stored folder, nor this test's answers.
TEST_F(Resuming, AFolderThatTheFirstVersionWrote) {
  fs::copy(test_data("runs/first_version"), folder / "run");
  const NamedTensors stored = checkpoint();
  const std::vector<double> stored_losses = losses();
  const Words moved = {"--flagfile=run/flags.txt", "--train_dir=run",
                       "--dataset_dir=" + test_data("formats/mnist").string()};
  const std::string log =
      succeed(moved + Words{"--max_number_of_steps=4", "--learning_rate=0"}).log;
  EXPECT_THAT(log, HasSubstr("Restoring parameters from run/model.ckpt-3"));
  EXPECT_THAT(log, Not(HasSubstr("afresh")));

  // At a rate of zero, the weights show what was restored.
  const NamedTensors next = checkpoint();
  ASSERT_EQ(next.size(), stored.size());
  for (const auto& [name, tensor] : stored) {
    if (!name.ends_with("/weights") && !name.ends_with("/biases")) continue;
    EXPECT_TRUE(std::ranges::equal(next.at(name).values<float>(), tensor.values<float>())) << name;
  }
  EXPECT_EQ(next.at("input_position").values<int64_t>()[0], 4 * 4);
  EXPECT_FLOAT_EQ(next.at("beta1_power").values<float>()[0], std::pow(0.9, 5));
  EXPECT_THAT(losses(),
              ElementsAre(stored_losses[0], stored_losses[1], stored_losses[2], testing::_));
  succeed({"eval", "--checkpoint_path=run/model.ckpt-3", moved.back()});
}

using TrainDir = Saving;

TEST_F(TrainDir, IsRefusedToASecondJobUntilTheFirstIsGone) {
  RunningProgram first = start(tiny(kEndless));
  first.wait_for_log("global step");
  first.send(SIGSTOP);
  const std::string flags = read_file(folder / "run/flags.txt");
  const Outcome second = run(tiny(1) + Words{"--train_dir=./run/"});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.log, has_all("in use by another", fmt::format("process {} ", first.id())));
  EXPECT_EQ(read_file(folder / "run/flags.txt"), flags);

  first.send(SIGKILL);
  first.wait();
  succeed(tiny(1));
}

TEST_F(TrainDir, ThatAnotherJobFilledDuringTheStartIsNotTrainedOver) {
  begin_trouble();
  RunningProgram late = start(tiny(1), "hang pread .tfrecord");
  late.wait_for_log("disk: hangs");
  succeed(tiny(2));
  end_trouble();
  EXPECT_THAT(late.wait().log, HasSubstr("error: another job saved to run"));
  EXPECT_THAT(checkpoint_names(), ElementsAre("model.ckpt-2"));
}

TEST_F(TrainDir, ThatCannotBeWrittenFailsBeforeTheFirstStep) {
  begin_trouble();
  const Outcome outcome = start(tiny(5), fmt::format("fail write /run/ {}", EROFS)).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("cannot write run/", "Read-only"));
  EXPECT_THAT(outcome.log, Not(HasSubstr("global step")));
}

}  // namespace
}  // namespace tic
