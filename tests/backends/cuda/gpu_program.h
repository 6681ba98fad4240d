#pragma once

#include <cstdlib>
#include <string>

#include "tests/support/program.h"

namespace tic {

// Runs the real program, with the double's plug-in in place of the real one.
class GpuProgramTest : public ProgramTest {
 protected:
  GpuProgramTest() {
    setenv("TIC_CUDA_PLUGIN", TIC_DOUBLE_PLUGIN, /*replace=*/1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("NCCL_P2P_DISABLE");
    set_double("");
  }

  // See double/settings.h.
  static void set_double(const std::string& settings) {
    setenv("TIC_DOUBLE", settings.c_str(), /*replace=*/1);
  }

  // The least work that a run can be. It leaves the choice of the device open.
  static Words tiny(int steps, int clones = 1) {
    return mobilenet(steps) +
           Words{"--precision=fp32",      "--deterministic",
                 "--clone_on_cpu=",       "--train_image_size=32",
                 "--batch_size=2",        "--learning_rate_decay_type=fixed",
                 "--log_every_n_steps=1", fmt::format("--num_clones={}", clones)};
  }
};

}  // namespace tic
