#include "runtime/step_schedule.h"

#include "runtime/kernel_timer.h"

namespace tic {

void StepSchedule::add(Program& program, const std::vector<Pause>& pauses) {
  int64_t begin = 0;
  for (const Pause& pause : pauses) {
    stages_.back().segments.push_back({&program, {begin, pause.after_launches}});
    begin = pause.after_launches;
    add(pause);
  }
  stages_.back().segments.push_back({&program, {begin, program.size()}});
}

void StepSchedule::add(const Pause& pause) {
  stages_.back().pause = pause;
  stages_.emplace_back();
}

void StepSchedule::record(Device& device) {
  for (Stage& stage : stages_) {
    stage.replay = device.record([segments = stage.segments] { run_segments(segments, nullptr); });
  }
}

void StepSchedule::run(KernelTimer* timer) {
  for (const Stage& stage : stages_) {
    timer != nullptr ? run_segments(stage.segments, timer) : stage.replay();
    if (!stage.pause.act) continue;
    stage.pause.act();
    if (timer != nullptr) timer->record(stage.pause.name);
  }
}

void StepSchedule::run_segments(const std::vector<Segment>& segments, KernelTimer* timer) {
  for (const auto& [program, launches] : segments) program->run(launches, timer);
}

}  // namespace tic
