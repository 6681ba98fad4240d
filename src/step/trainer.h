#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/process/thread_team.h"
#include "runtime/kernel_timer.h"
#include "step/clone.h"

namespace tic {

// Runs the clones side by side, with a thread for each device. If one fails, all stop, and the call
// throws that one's error.
class Trainer {
 public:
  // The devices' precision decides the type of the images.
  Trainer(StepSettings settings, std::vector<CloneSite> sites);

  // What a checkpoint of this run holds, apart from its step and position.
  std::map<std::string, TensorType> stored_types() const;

  std::vector<std::string> placement() const;
  std::string describe_device() const { return sites_[0].device->description(); }

  void load(const NamedTensors& on_host);
  // Until the next step or load, every call gives the same copy. Do not write to it.
  NamedTensors download();

  // Makes one update, after `step` earlier ones. Batch m * clones + c is micro-batch m of
  // clone c. Asynchronous devices may still be running it on return, and a few of the steps before.
  void start_step(std::span<const Batch> batches, int64_t step, double learning_rate);
  bool is_asynchronous() const { return sites_[0].device->is_asynchronous(); }
  bool is_busy();
  double seconds_in_all_reduces() const { return sites_[0].communicator->seconds_waited(); }

  // Host memory for this many batches' images, which the devices upload with no copy on the host.
  // It is empty if they have none. Call it before the first step.
  Tensors pinned_images(int batches);
  // How many batches a step takes, and how many of earlier steps the devices may still hold.
  int batches_in_use() const;

  // The result of the last step that was started. Taking it waits for that step alone, so the
  // devices stay busy if another has been started meanwhile. One request is open at a time.
  void request_result();
  StepResult requested_result();

  // These wait for the steps that were started. A load starts the record afresh, with a check of
  // the weights.
  formulas::StepRecord record();
  Peaks peaks();             // At the record's first faulty step.
  LossParts loss_parts();    // Of the last step, with its first batch's heads.
  NamedTensors gradients();  // Of the last step, by their variables' names.

  // Runs the job for each of this process's clones, on the thread of its first device.
  void on_each_clone(const std::function<void(int clone, Device&)>& job);

  // A step in which the first clone waits for each of its kernels, and times it.
  std::vector<KernelTime> train_and_time_kernels(std::span<const Batch> batches, int64_t step,
                                                 double learning_rate);

 private:
  ClonePart part_of_thread(int member) const { return {member / devices_, member % devices_}; }
  void abort();
  void start_step(std::span<const Batch> batches, int64_t step, double learning_rate,
                  KernelTimer* timer);

  // Calls ask(each part of the first clone), on that part's thread.
  template <typename Ask>
  auto ask_first(const Ask& ask);

  std::vector<CloneSite> sites_;
  int devices_;  // Of a clone.
  int micro_batches_;
  TensorType images_type_;
  // Freeing it waits for all GPUs, so it outlives the clones and whoever borrowed it.
  Tensors pinned_;
  std::vector<CrossDeviceEdge> edges_;
  std::optional<Rendezvous> rendezvous_;
  std::vector<std::unique_ptr<Clone>> clones_;  // One for each member of the team.
  std::optional<NamedTensors> downloaded_;
  ThreadTeam team_;
};

}  // namespace tic
