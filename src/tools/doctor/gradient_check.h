#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/device.h"
#include "step/step_settings.h"

namespace tic {

struct GradientError {
  std::string variable;
  double distance = 0;  // From the CPU's gradient, as a share of that one's norm.
};

// Both are relative.
struct Tolerances {
  double loss = 0;
  double gradient = 0;
};

struct GradientFindings {
  double loss = 0;
  double cpu_loss = 0;
  Tolerances tolerances;
  std::vector<GradientError> errors;  // Of every trained variable, the farthest first.

  int64_t wrong() const;
  bool has_right_loss() const;
};

// Compares a model's first gradients on a GPU with the CPU's. They come from the very step that
// training runs: fused, in planned memory, with timed plans, and replayed as a graph.
class GradientCheck {
 public:
  // Runs the CPU's step. What the spec points to must outlive the check.
  GradientCheck(const ModelSpec& spec, int cpu_threads);

  Graph graph() const;  // Of the loss and the gradients, before any fusion.

  GradientFindings run_on(std::unique_ptr<Device> gpu) const;

 private:
  struct Step {
    double loss;
    NamedTensors gradients;
  };

  Step last_step_on(std::unique_ptr<Device> device, const std::vector<Batch>& batches) const;

  StepSettings settings_;
  Batch batch_;
  Step on_cpu_;
};

}  // namespace tic
