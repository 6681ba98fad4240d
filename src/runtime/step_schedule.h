#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "runtime/program.h"

namespace tic {

// Programs to be run one after another, with pauses for what a device cannot record. What lies
// between two pauses is a stage, which it may replay in one launch. The programs must outlive it.
class StepSchedule {
 public:
  struct Pause {
    std::string_view name;
    std::function<void()> act;
    int64_t after_launches = 0;  // Of the program that it interrupts, if any.
  };

  // The pauses are in order.
  void add(Program& program, const std::vector<Pause>& pauses = {});
  void add(const Pause& pause);
  // Call it once, when all has been added.
  void record(Device& device);

  // A timer gets a lap for each kernel and each pause.
  void run(KernelTimer* timer);

 private:
  struct Stretch {
    Program* program;
    formulas::Range launches;
  };
  struct Stage {
    std::vector<Stretch> stretches;
    Device::Work replay;
    Pause pause;  // After it. The last stage has none.
  };

  static void run_stretches(const std::vector<Stretch>& stretches, KernelTimer* timer);

  std::vector<Stage> stages_{1};
};

}  // namespace tic
