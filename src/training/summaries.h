#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/stopwatch.h"
#include "io/records/events.h"
#include "step/trainer.h"
#include "training/step_log.h"

namespace tic {

// A run's TensorBoard events. Scalars cost little, so every logged step has them. Histograms are
// added at the first step, on a timer, and at the last.
class Summaries {
 public:
  struct Options {
    fs::path folder;
    double every_secs;  // Zero: no events at all.
    int64_t first_step;
    std::optional<int64_t> last_step;
    int64_t total_batch;
    const StepSettings& step;
    std::vector<ModelVariable> variables;
  };

  explicit Summaries(Options options);

  bool histograms_are_due(int64_t step) const;

  // Call it after each step that is logged or due, and after any others. Scalars are written if the
  // loss's parts are given.
  void step_done(const StepMetrics& metrics, const std::optional<LossParts>& parts);
  void write_histograms(int64_t step, const NamedTensors& tensors);

  void write(int64_t step, const std::vector<TaggedValue>& values);
  void exclude_time(double seconds) { excluded_secs_ += seconds; }  // From the speed.

 private:
  std::vector<TaggedValue> speeds(const StepMetrics& metrics);
  std::vector<TaggedValue> histograms(const NamedTensors& tensors) const;

  Options options_;
  std::optional<EventWriter> events_;
  Stopwatch since_histograms_;
  Stopwatch since_scalars_;
  double excluded_secs_ = 0;
  WaitShare waited_since_scalars_;
  int64_t step_of_scalars_;
  bool is_failing_ = false;
};

}  // namespace tic
