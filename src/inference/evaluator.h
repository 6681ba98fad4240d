#pragma once

#include <span>
#include <vector>

#include "inference/inference_graph.h"
#include "io/checkpoints/checkpoint.h"
#include "models/model_spec.h"
#include "runtime/memory_fit.h"
#include "runtime/program.h"

namespace tic {

// Sets the classes, and gray if need be, to what the stored shapes say.
Classifier fit_to_checkpoint(Classifier classifier, const CheckpointReader& checkpoint);

bool has_moving_averages(const CheckpointReader& checkpoint);

// What an Evaluator holds in memory.
Workload inference_workload(const Classifier& classifier);

// One for each head that gives an answer.
using HeadLogits = std::vector<std::span<const float>>;

// A classifier that is ready to infer, once it has weights. The device must outlive it.
class Evaluator {
 public:
  // Its images have the classifier's type, whatever the device's precision.
  Evaluator(const Classifier& classifier, Device& device);
  Evaluator(const Classifier& classifier, const CheckpointReader& checkpoint, bool use_averages,
            Device& device);

  // It takes these variables from the host, at any time.
  const std::vector<ModelVariable>& variables() const { return inference_.variables; }
  void load(const NamedTensors& on_host);

  // [batch, classes], valid until the next call.
  HeadLogits logits_of_heads(const Batch& batch);
  std::span<const float> logits(const Batch& batch) { return logits_of_heads(batch).front(); }

  std::vector<std::string> placement() const { return program_.placement(); }

 private:
  Program compile(const Classifier& classifier);

  Device* device_;
  size_t heads_;
  InferenceGraph inference_;
  NamedTensors folded_;  // On the device.
  Program program_;
};

}  // namespace tic
