#include <cerrno>

#include "tests/support/mishaps.h"

namespace tic {
namespace {

using testing::HasSubstr;
using testing::Not;

using Storage = MishapTest;

// Files with such names are known by their first bytes.
TEST_F(Storage, ThatFailsLeavesNoShardOrPictureOutInSilence) {
  const std::string records = read_file(test_data("formats/mnist/mnist_train.tfrecord"));
  folder.write("records/train_first", records);
  folder.write("records/train_unread", records);
  write_photos("photos", 4);
  fs::rename(folder / "photos/dark/0.png", folder / "photos/dark/unread");
  begin_trouble();
  for (const std::string dataset : {"records", "photos"}) {
    const Words words = tiny(1) + Words{"--dataset_dir=" + dataset};
    const Outcome outcome = start(words, fmt::format("fail pread unread {}", EIO)).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.log, HasSubstr("unread: Input/output error"));
  }
}

// An epoch is 32 steps, and its reads alone take long enough for the warning.
TEST_F(Storage, SlowDiskIsNotBlamedWhileALongRunFillsItsCache) {
  write_photos("photos", 64);
  const auto start_run = [&](int steps) {
    return start(tiny(steps) + Words{"--dataset_dir=photos", "--validation_fraction=0",
                                     "--input_cache_mb=16", "--num_preprocessing_threads=1",
                                     fmt::format("--train_dir={}", steps)},
                 "slow pread .png 40");
  };
  RunningProgram two_epochs = start_run(64);
  RunningProgram a_step_less = start_run(63);
  const auto first_epoch_of = [](RunningProgram& program) {
    const Outcome outcome = program.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.log;
    return outcome.log.substr(0, outcome.log.find("global step 32:"));
  };
  EXPECT_THAT(first_epoch_of(two_epochs), Not(HasSubstr("input-bound")));
  EXPECT_THAT(first_epoch_of(a_step_less), HasSubstr("input-bound"));
}

}  // namespace
}  // namespace tic
