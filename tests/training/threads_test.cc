#include "tests/support/mishaps.h"

namespace tic {
namespace {

using Threads = MishapTest;

// Readers, the cache, two clones, the saver and the watchdog. Under TSan, a race fails the program.
TEST_F(Threads, AllAtOnceResumeAndEndAsOneReaderWithNoCacheDoes) {
  const Words shared = {"--train_image_size=32", "--num_clones=2", "--moving_average_decay=0.9",
                        "--log_every_n_steps=1"};
  const Words busy = {"--num_preprocessing_threads=3", "--input_cache_mb=64",
                      "--save_interval_steps=2"};
  for (const int steps : {4, 6}) succeed(mobilenet(steps) + shared + busy);
  expect_as_unbroken(mobilenet(6) + shared +
                     Words{"--num_preprocessing_threads=1", "--input_cache_mb=0"});

  const Words eval = {"eval", "--checkpoint_path=run", "--batch_size=4"};
  EXPECT_EQ(succeed(eval + Words{"--num_preprocessing_threads=3"}).output,
            succeed(eval + Words{"--num_preprocessing_threads=1"}).output);
}

}  // namespace
}  // namespace tic
