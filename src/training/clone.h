#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/clone_site.h"
#include "kernels/formulas/step_record.h"
#include "runtime/program.h"
#include "training/clone_state.h"
#include "training/gradient_buckets.h"
#include "training/memory_fit.h"

namespace tic {

// Of a step's total loss. The rest of it is the weight decay.
struct LossParts {
  double mean_of_clones = 0;
  std::vector<double> heads;  // Weighted, and on one clone's batch.
};

// The largest magnitudes, by the variables' names. NaN counts as infinity.
struct Peaks {
  std::map<std::string, float> variables;
  std::map<std::string, float> gradients;
};

// One replica of the model, with its own copy of the weights. All clones apply the same summed
// gradients, so the copies stay equal. The first clone alone keeps statistics and averages.
class Clone {
 public:
  Clone(const StepSettings& settings, const CloneSite& site);
  // With the graphs of its workload, if they are prepared for its device already.
  Clone(const StepSettings& settings, const CloneSite& site, std::vector<PreparedGraph> graphs);
  Clone(const Clone&) = delete;
  Clone& operator=(const Clone&) = delete;

  const NamedTensors& stored_tensors() const { return state_.stored; }

  // All clones must call these two together.
  // The first uploads the tensors, which may be any of the stored ones, and passes them on.
  void load(const NamedTensors& on_host);
  // The device may still be at it on return. A timer gets a lap for each part of the step.
  void start_step(const Batch& batch, int64_t step, float learning_rate,
                  KernelTimer* timer = nullptr);

  // These wait for the device.
  formulas::StepRecord record() const;
  Peaks peaks() const;     // At the record's first faulty step.
  LossParts loss_parts();  // Of the last step.
  NamedTensors download() const;

  // What runs where, in the order of a step.
  std::vector<std::string> placement() const;

 private:
  void prepare_uploads();
  void record_stages();
  void run_stage(size_t stage, KernelTimer* timer);
  void sum_after_stage(size_t stage);

  Device& device_;
  Communicator& communicator_;
  VariableGroups groups_;
  size_t heads_;
  CloneState state_;
  std::optional<Program> averaging_;
  Program gradients_;
  Program update_;
  Program checking_;

  std::vector<std::string> input_names_;  // In the order that `upload_` takes them.
  Device::Delivery upload_;
  // A step is cut into stages, with a sum over the clones between each two. A clone that is alone
  // has no buckets, and so a single stage.
  std::vector<GradientBucket> buckets_;
  std::vector<Device::Work> stages_;
};

// The first clone's, which is the largest.
Workload clone_workload(const StepSettings& settings, int clones);

}  // namespace tic
