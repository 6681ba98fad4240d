#include "training/loss.h"

#include "ops/basic.h"
#include "ops/loss.h"
#include "training/step_graphs.h"

namespace tic {
namespace {

std::string labels_of_head(size_t head) {
  return head == 0 ? kLabels : fmt::format("{}_{}", kLabels, head);
}

}  // namespace

Value add_loss(Graph& graph, const Heads& heads, const StepSettings& settings, int batches) {
  const Classifier& classifier = settings.classifier;
  const auto smoothing = static_cast<float>(settings.options.label_smoothing);
  Values targets;
  for (size_t k = 0; k < classifier.heads(); ++k) {
    const Value labels = graph.input(labels_of_head(k), {DType::kInt32, {classifier.batch_size}});
    targets.push_back(emit(SmoothTargets{classifier.classes_of(k), smoothing}, {labels}));
  }

  Value loss;
  for (size_t k = 0; k < heads.size(); ++k) {
    const bool is_auxiliary = k >= targets.size();
    const Values inputs = {heads[k].logits, targets[is_auxiliary ? 0 : k]};
    const Value term = emit(CrossEntropy{heads[k].loss_weight / batches}, inputs);
    graph.output(loss_of_head(k), classifier.model->file != nullptr
                                      ? emit(CrossEntropy{}, inputs)
                                      : emit(Scale{static_cast<float>(batches)}, {term}));
    loss = loss ? loss + term : term;
  }
  return loss;
}

NamedTensors label_inputs(const Batch& batch) {
  NamedTensors inputs;
  for (size_t k = 0; k <= batch.other_labels.size(); ++k)
    inputs[labels_of_head(k)] = batch.labels_of(k);
  return inputs;
}

}  // namespace tic
