#include <csignal>

#include "tests/support/mishaps.h"

namespace tic {
namespace {

class Killing : public MishapTest {
 protected:
  // With dropout, augmentation, batch norm, slots, powers, averages and a decaying rate.
  static Words busy_run() {
    return mobilenet(24) + Words{"--train_image_size=32",   "--num_clones=2",
                                 "--num_threads=2",         "--optimizer=adam",
                                 "--opt_epsilon=1e-4",      "--moving_average_decay=0.9",
                                 "--dropout_keep_prob=0.5", "--num_epochs_per_decay=1",
                                 "--log_every_n_steps=1",   "--save_interval_steps=2",
                                 "--max_to_keep=2"};
  }
};

TEST_F(Killing, AtEachRenameOfAStartKeepsTheUsersLabels) {
  for (int rename = 1; rename <= 4; ++rename) {
    fs::remove_all(folder / "run");
    folder.write("run/labels.txt", "mine");
    EXPECT_EQ(start(tiny(0), fmt::format("kill rename run/ {}", rename)).wait().status,
              128 + SIGKILL);
    succeed(tiny(0));
    EXPECT_EQ(read_file(folder / "run/labels.original.txt"), "mine") << rename;
  }
}

TEST_F(Killing, AtAnyRenameLeavesNothingThatTheNextRunDoesNotClear) {
  int rename = 1;
  for (;; ++rename) {
    fs::remove_all(folder / "run");
    folder.write("run/labels.txt", "mine");
    folder.write("run/flags.txt", "mine");
    const int status = start(tiny(1), fmt::format("kill rename run/ {}", rename)).wait().status;
    if (status == 0) break;
    ASSERT_EQ(status, 128 + SIGKILL);
    succeed(tiny(1));
    EXPECT_THAT(hidden_files(), testing::IsEmpty()) << rename;
  }
  EXPECT_GT(rename, 9) << "Each file of a run is renamed into place.";
}

TEST_F(Killing, WhileTheBestIsSavedLeavesNothingThoughNoneIsBetter) {
  succeed(tiny(1));
  const Words partials = {"run/best/.model.ckpt-1.index.12.partial",
                          "run/best/eval/.per_class.csv.12.partial",
                          "run/best/eval/.evaluation.json.12.partial"};
  for (const std::string& partial : partials) folder.write(partial, "");
  succeed(tiny(1));
  for (const std::string& partial : partials) EXPECT_FALSE(fs::exists(folder / partial)) << partial;
}

TEST_F(Killing, AFewTimesChangesNoBit) { expect_to_survive_kills(busy_run(), 5, /*seed=*/1); }

TEST_F(Killing, LargeFiftyTimesChangesNoBit) { expect_to_survive_kills(busy_run(), 50, 2); }

TEST_F(Killing, SlowFiveHundredTimesChangesNoBit) { expect_to_survive_kills(busy_run(), 500, 3); }

}  // namespace
}  // namespace tic
