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

// The largest magnitudes, by the variables' names. NaN counts as infinity.
struct Peaks {
  std::map<std::string, float> variables;
  std::map<std::string, float> gradients;
};

// Which device of which of this process's clones.
struct Seat {
  int clone = 0;
  int part = 0;
};

// A clone's programs, in the order of a step. Not every clone has all.
enum class Phase { kAveraging, kGradients, kKeeping, kGathering, kClipping, kUpdate, kChecking };

// Of a step, in which each clone takes a batch in each round.
struct Round {
  int64_t step = 0;  // The number of earlier ones.
  float learning_rate = 0;
  // The one round of a step that moves the statistics and ends in the update. It comes last. The
  // others only set their gradients aside.
  bool is_main = true;
};

// One replica of the model with its own copy of the weights, or the part of it that is on one
// device. All clones apply the same summed gradients, so the copies stay equal. The first clone
// alone keeps statistics and averages.
class Clone {
 public:
  // `graphs` are those of its workload if they are prepared for its device already, or else none.
  Clone(const StepSettings& settings, const CloneSite& site, Seat seat, Rendezvous& rendezvous,
        std::vector<PreparedGraph> graphs);
  Clone(const Clone&) = delete;
  Clone& operator=(const Clone&) = delete;

  const NamedTensors& stored_tensors() const { return state_.stored; }

  // All clones must call these two together.
  // The first uploads those of the tensors that it stores, and passes them on.
  void load(const NamedTensors& on_host);
  // The device may still be at it on return. A timer gets a lap for each part of the round.
  void start_round(const Batch& batch, const Round& round, KernelTimer* timer);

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
  void plan_main_round(int devices);
  void plan_other_rounds();
  Pauses pauses_for_transfers(Phase phase);
  Tensors pause_for_early_sums(int devices, Pauses& pauses);
  void finish_sums(const Tensors& last_gradients, int devices);
  NamedTensors inputs_for(const Batch& batch, const Round& round) const;

  Device& device_;
  Communicator& communicator_;
  Seat seat_;
  Rendezvous& rendezvous_;
  int clipping_crossings_;  // In the rendezvous, those of the gradients come after them.
  StepOptions options_;
  VariableGroups groups_;
  CloneState state_;
  std::map<Phase, Program> programs_;

  std::vector<std::string> input_names_;  // In the order that `upload_` takes them.
  Device::Delivery upload_;
  StepSchedule main_round_;  // A lone, whole clone's has no pause.
  StepSchedule other_round_;
};

// Of one device of the first clone, which is the largest.
Workload clone_workload(const StepSettings& settings, int clones, int part = 0);

}  // namespace tic
