#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "runtime/program.h"

namespace tic {

// Programs to run in order, with pauses for host calls that a device cannot capture, such as an
// all-reduce. What lies between two pauses is a stage, which the device may replay as one CUDA
// graph. The programs must outlive the schedule.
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

  // A timer records each kernel and each pause.
  void run(KernelTimer* timer);

 private:
  struct Segment {
    Program* program;
    formulas::Range launches;
  };
  struct Stage {
    std::vector<Segment> segments;
    Device::Work replay;
    Pause pause;  // Follows the stage. The last stage has none.
  };

  static void run_segments(const std::vector<Segment>& segments, KernelTimer* timer);

  std::vector<Stage> stages_{1};
};

}  // namespace tic
