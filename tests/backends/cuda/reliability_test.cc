#include <csignal>
#include <cstdlib>

#include "tests/support/mishaps.h"

namespace tic {
namespace {

class GpuMishap : public MishapTest {
 protected:
  GpuMishap() {
    setenv("TIC_CUDA_PLUGIN", TIC_DOUBLE_PLUGIN, /*replace=*/1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("TIC_DOUBLE");
  }

  static Words on_two_gpus(int steps) {
    return tiny(steps) + Words{"--clone_on_cpu=False", "--num_clones=2", "--deterministic"};
  }
};

TEST_F(GpuMishap, LargeKillsChangeNoBit) {
  expect_to_survive_kills(on_two_gpus(6) + Words{"--save_interval_steps=1", "--max_to_keep=2"}, 4,
                          /*seed=*/1);
}

TEST_F(GpuMishap, LargeASignalSaves) {
  RunningProgram program = start(on_two_gpus(kEndless));
  program.wait_for_log("global step");
  program.send(SIGTERM);
  EXPECT_EQ(program.wait().status, 128 + SIGTERM);
  expect_as_unbroken(on_two_gpus(kEndless));
}

TEST_F(GpuMishap, LargeAStalledReadCostsNoStep) {
  RunningProgram program =
      start(on_two_gpus(kEndless) + Words{"--stall_timeout_secs=3"}, "hang pread .tfrecord");
  program.wait_for_log("global step");
  begin_trouble();
  const Outcome outcome = program.wait();
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.log, has_all(fmt::format("step {}, waiting for input", saved_step() + 1)));
}

TEST_F(GpuMishap, AWeightThatDivergesIsFoundAtItsOwnStep) {
  const Outcome outcome = run(on_two_gpus(9) + Words{"--optimizer=sgd", "--learning_rate=1e30",
                                                     "--trainable_scopes=LeNet/fc4/biases"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.log, has_all("LeNet/fc4/biases has reached", "at step 1"));
}

TEST_F(GpuMishap, DivergenceBetweenLogLinesIsNeverSaved) {
  const Outcome outcome =
      run(on_two_gpus(20) + Words{"--optimizer=sgd", "--learning_rate=1e30", "--warmup_epochs=1",
                                  "--log_every_n_steps=100", "--save_interval_steps=5"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.log, has_all("at step 2.", "No checkpoint was saved"));
}

}  // namespace
}  // namespace tic
