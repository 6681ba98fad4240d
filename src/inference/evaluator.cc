#include "inference/evaluator.h"

#include <algorithm>
#include <utility>

#include "graph/passes/fold_batch_norm.h"
#include "models/pretrained/recognition.h"
#include "runtime/prepared_graph.h"
#include "step/names.h"

namespace tic {

Classifier fit_to_checkpoint(Classifier classifier, const CheckpointReader& checkpoint) {
  const auto [channels, classes, other_classes] =
      stored_sizes(*classifier.model, checkpoint.types(), classifier.image_size);
  if (channels == 1) classifier.grayscale = true;
  if (classes > 0) classifier.classes = classes;
  for (size_t k = 0; k < other_classes.size(); ++k) {
    if (other_classes[k] > 0) classifier.other_classes[k] = other_classes[k];
  }
  return classifier;
}

bool has_moving_averages(const CheckpointReader& checkpoint) {
  return std::ranges::any_of(checkpoint.types(), [](const auto& tensor) {
    return tensor.first.ends_with(average_of(""));
  });
}

Workload inference_workload(const Classifier& classifier) {
  const auto [graph, variables] = inference_graph(classifier);
  Workload workload{.host_bytes = waiting_batch_bytes(classifier)};
  workload.graphs.push_back(fold_batch_norm(graph));
  for (const ModelVariable& variable : variables) {
    workload.variable_bytes += floats(variable.shape).bytes();
  }
  return workload;
}

Evaluator::Evaluator(const Classifier& classifier, Device& device)
    : device_(&device),
      heads_(classifier.heads()),
      inference_(inference_graph(classifier)),
      program_(compile(classifier)) {}

Evaluator::Evaluator(const Classifier& classifier, const CheckpointReader& checkpoint,
                     bool use_averages, Device& device)
    : Evaluator(classifier, device) {
  load(read_for_inference(variables(), *classifier.model, checkpoint, use_averages));
}

Program Evaluator::compile(const Classifier& classifier) {
  const auto workload = [resized = classifier](int batch_size) mutable {
    resized.batch_size = batch_size;
    return inference_workload(resized);
  };
  std::vector<PreparedGraph> graphs =
      prepare_if_it_fits(workload, classifier.batch_size, {device_});
  device_->make_current();
  for (const Node& node : graphs.front().fused.nodes()) {
    if (const auto* variable = node.op.as<Variable>()) {
      folded_[variable->name] = Tensor(variable->type, device_->allocate(variable->type.bytes()));
    }
  }
  return {std::move(graphs.front()), *device_, folded_};
}

void Evaluator::load(const NamedTensors& on_host) {
  const NamedTensors folded = fold_variables(inference_.graph, on_host);
  device_->make_current();
  for (const auto& [name, tensor] : folded_) device_->upload(folded.at(name), tensor);
}

HeadLogits Evaluator::logits_of_heads(const Batch& batch) {
  for (const auto& [name, tensor] : image_inputs(batch)) program_.feed(name, tensor);
  program_.run();
  HeadLogits logits(heads_);
  for (size_t k = 0; k < heads_; ++k) logits[k] = program_.fetch(logits_of_head(k)).values<float>();
  return logits;
}

}  // namespace tic
