#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/running_program.h"

namespace tic {

// A test of what befalls a run in the train_dir "run": signals, kills and a disk that misbehaves.
class MishapTest : public ProgramTest {
 protected:
  static constexpr int kEndless = 1000000000;

  // The least work that a run can be. It logs each step, and reads its files for each.
  static Words tiny(int steps);

  // See faulty_disk.cc for the faults.
  RunningProgram start(const Words& words, const std::string& disk_fault = "") const;
  void begin_trouble() const { folder.write("trouble", ""); }
  void end_trouble() const { fs::remove(folder / "trouble"); }

  int saved_step() const;
  Words checkpoint_names() const;  // By step.
  Words hidden_files() const;

  // Each step's loss in metrics.jsonl. The test fails unless the steps are 1, 2, 3 and so on.
  std::vector<double> losses(const std::string& train_dir = "run") const;

  // The latest checkpoint must be that of a run with these flags which nothing befell.
  void expect_as_unbroken(const Words& words) const;

  // Kills the run at seeded moments, and starts it again each time. Whenever it gets to its end, it
  // must equal an unbroken run and have left nothing behind; it then starts over.
  void expect_to_survive_kills(const Words& words, int kills, uint64_t seed) const;
};

}  // namespace tic
