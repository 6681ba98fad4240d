#pragma once

#include "tests/support/program.h"
#include "tests/support/tensors.h"

namespace tic {

// A split only cuts some fusions short, so the weights differ by roundings.
constexpr double kSplitTolerance = 1e-4;

inline Words two_steps_that_move_everything() {
  return {"--max_number_of_steps=2", "--optimizer=adam",           "--opt_epsilon=0.1",
          "--learning_rate=0.001",   "--moving_average_decay=0.9", "--log_every_n_steps=1"};
}

inline Words split_as(const std::string& placement, int devices = 2) {
  return {"--train_dir=split", "--placement=" + placement,
          fmt::format("--devices_per_clone={}", devices)};
}

}  // namespace tic
