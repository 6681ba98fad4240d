#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/formulas/step_record.h"
#include "runtime/clone_site.h"
#include "runtime/memory_fit.h"
#include "runtime/prepared_graph.h"
#include "runtime/program.h"
#include "runtime/rendezvous.h"
#include "runtime/step_schedule.h"
#include "step/clone_state.h"

namespace tic {

// Of a step's total loss. The rest of it is the weight decay.
struct LossParts {
  double mean_of_clones = 0;
  std::vector<double> heads;  // Weighted, and on one clone's batch.
};

// What a step leaves for its log line.
struct StepResult {
  formulas::StepRecord record;
  LossParts loss_parts;
};

// The largest magnitudes, by the variables' names. NaN counts as infinity.
struct Peaks {
  std::map<std::string, float> variables;
  std::map<std::string, float> gradients;
};

// One device of one of this process's clones.
struct ClonePart {
  int clone = 0;
  int part = 0;
};

// A clone's programs, in the order of a step. Not every clone has all.
enum class Phase { kAveraging, kGradients, kAccumulation, kTotal, kClipping, kUpdate, kChecking };

// A step gives each clone one or several micro-batches, whose gradients the clone accumulates.
struct MicroBatch {
  int64_t step = 0;  // The number of earlier steps.
  float learning_rate = 0;
  // The last one moves the batch-norm statistics, and ends in the update.
  bool is_last = true;
};

// One replica of the model with its own copy of the weights, or the part of it that is on one
// device. All clones apply the same all-reduced gradients, so the copies stay equal. The first
// clone alone keeps statistics and averages.
class Clone {
 public:
  // `graphs` are those of its workload if they are prepared for its device already, or else none.
  Clone(const StepSettings& settings, const CloneSite& site, ClonePart where,
        Rendezvous& rendezvous, std::vector<PreparedGraph> graphs);
  Clone(const Clone&) = delete;
  Clone& operator=(const Clone&) = delete;

  const NamedTensors& stored_tensors() const { return state_.stored; }

  // All clones must call these two together.
  // The first clone uploads the tensors that it stores, and broadcasts them.
  void load(const NamedTensors& on_host);
  // The device may still be working on return. A timer records each part of the work.
  void start_micro_batch(const Batch& batch, const MicroBatch& micro_batch, KernelTimer* timer);

  // Of the last step that was started. The second waits for that step alone.
  void request_result() { result_->start(); }
  StepResult requested_result();

  // These wait for the device.
  formulas::StepRecord record() const;
  Peaks peaks() const;     // At the record's first faulty step.
  LossParts loss_parts();  // Of the last step. What is on other devices counts as zero.
  NamedTensors download() const;
  NamedTensors gradients() const;  // Of the last step, by their variables' names.

  // What runs where, in the order of a step.
  std::vector<std::string> placement() const;

 private:
  using Pauses = std::vector<StepSchedule::Pause>;

  void prepare_uploads();
  void prepare_result();
  void plan_last_micro_batch(int devices);
  void plan_earlier_micro_batches();
  Pauses pauses_for_transfers(Phase phase);
  Tensors pause_for_early_all_reduces(int devices, Pauses& pauses);
  void finish_all_reduces(const Tensors& last_gradients, int devices);
  NamedTensors inputs_for(const Batch& batch, const MicroBatch& micro_batch) const;

  Device& device_;
  Communicator& communicator_;
  ClonePart where_;
  Rendezvous& rendezvous_;
  int clipping_edges_;  // In the rendezvous, those of the gradients come after them.
  StepOptions options_;
  ModelSpec spec_;
  std::shared_ptr<const Task> task_;
  VariableGroups groups_;
  CloneState state_;
  std::map<Phase, Program> programs_;

  std::vector<std::string> input_names_;  // In the order that `upload_` takes them.
  Device::Uploader upload_;
  std::unique_ptr<DelayedDownload> result_;  // The record, the mean loss, and the heads' losses.
  StepSchedule last_schedule_;               // A lone, whole clone's has no pause.
  StepSchedule earlier_schedule_;
};

// Of one device of the first clone, which is the largest.
Workload clone_workload(const StepSettings& settings, int clones, int part = 0);

}  // namespace tic
