#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/clone_site.h"
#include "kernels/formulas/step_record.h"
#include "runtime/prepared_graph.h"
#include "runtime/program.h"
#include "training/clone_state.h"
#include "training/junction.h"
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

// Which device of which of this process's clones.
struct Seat {
  int clone = 0;
  int part = 0;
};

// One replica of the model with its own copy of the weights, or the part of it that is on one
// device. All clones apply the same summed gradients, so the copies stay equal. The first clone
// alone keeps statistics and averages.
class Clone {
 public:
  // `graphs` are those of its workload if they are prepared for its device already, or else none.
  Clone(const StepSettings& settings, const CloneSite& site, Seat seat, Junction& junction,
        std::vector<PreparedGraph> graphs);
  Clone(const Clone&) = delete;
  Clone& operator=(const Clone&) = delete;

  const NamedTensors& stored_tensors() const { return state_.stored; }

  // All clones must call these two together.
  // The first uploads those of the tensors that it stores, and passes them on.
  void load(const NamedTensors& on_host);
  // The device may still be at it on return. A timer gets a lap for each part of the step.
  void start_step(const Batch& batch, int64_t step, float learning_rate,
                  KernelTimer* timer = nullptr);

  // These wait for the device.
  formulas::StepRecord record() const;
  Peaks peaks() const;     // At the record's first faulty step.
  LossParts loss_parts();  // Of the last step. What is on other devices counts as zero.
  NamedTensors download() const;

  // What runs where, in the order of a step.
  std::vector<std::string> placement() const;

 private:
  // Where the gradient program stops, for what cannot be recorded.
  struct Pause {
    int64_t after_launches;
    std::string_view name;
    std::function<void()> act;
  };

  void prepare_uploads();
  void pause_for_transfers();
  void pause_for_sums(int devices);
  void finish_sums(const Tensors& last_gradients, int devices);
  void run_stage(size_t stage, KernelTimer* timer);

  Device& device_;
  Communicator& communicator_;
  Seat seat_;
  Junction& junction_;
  std::vector<PreparedGraph> graphs_;  // Until the programs have taken them.
  VariableGroups groups_;
  CloneState state_;
  std::optional<Program> averaging_;
  Program gradients_;
  Program update_;
  Program checking_;

  std::vector<std::string> input_names_;  // In the order that `upload_` takes them.
  Device::Delivery upload_;
  // A step is cut into stages, with a pause between each two. A lone, whole clone has none.
  std::vector<Pause> pauses_;
  std::vector<Device::Work> stages_;
};

// Of one device of the first clone, which is the largest.
Workload clone_workload(const StepSettings& settings, int clones, int part = 0);

}  // namespace tic
