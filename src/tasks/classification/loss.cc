#include "tasks/classification/loss.h"

#include "base/named.h"
#include "graph/ops/basic.h"
#include "graph/ops/image.h"
#include "graph/ops/loss.h"
#include "step/step_graphs.h"

namespace tic {
namespace {

constexpr const char* kClassWeights = "class_weights";

struct Loss {
  std::string_view name;
  Op (*op)(float weight, float threshold);
};

constexpr Loss kLosses[] = {
    {"softmax", [](float weight, float /*threshold*/) -> Op { return CrossEntropy{weight}; }},
    {"sigmoid",
     [](float weight, float threshold) -> Op { return SigmoidLoss{weight, threshold}; }}};

Op loss_op(const StepOptions& options, float weight) {
  const Loss& loss = find_named(kLosses, options.loss, "loss");
  Op op = loss.op(weight, static_cast<float>(options.sigmoid_target_threshold));
  if (options.sigmoid_target_threshold > 0 && op.as<SigmoidLoss>() == nullptr) {
    fail_usage(
        "--sigmoid_target_threshold has no meaning for --loss={}. Use --loss=sigmoid, or leave it "
        "out",
        loss.name);
  }
  return op;
}

std::string labels_of_head(size_t head) {
  return head == 0 ? kLabels : fmt::format("{}_{}", kLabels, head);
}

// What the loss of each head that gives answers takes after its logits.
std::vector<Values> add_targets(Graph& graph, const StepSettings& settings) {
  const Classifier& classifier = settings.classifier;
  const StepOptions& options = settings.options;
  const auto smoothing = static_cast<float>(options.label_smoothing);
  const Value mixes = options.mixing.is_on()
                          ? graph.input(kTargetMixes, MixPairs::mixes_type(classifier.batch_size))
                          : Value{};
  std::vector<Values> of_heads;
  for (size_t k = 0; k < classifier.heads(); ++k) {
    const Value labels = graph.input(labels_of_head(k), {DType::kInt32, {classifier.batch_size}});
    const Value targets = emit(SmoothTargets{classifier.classes_of(k), smoothing}, {labels});
    of_heads.push_back({mixes ? emit(MixPairs{}, {targets, mixes}) : targets});
  }
  if (!options.class_weights.empty()) {
    of_heads[0].push_back(graph.input(kClassWeights, floats({std::ssize(options.class_weights)})));
  }
  return of_heads;
}

}  // namespace

std::vector<std::string> loss_names() { return names_of(kLosses); }

Value add_loss(Graph& graph, const Heads& heads, const StepSettings& settings, int batches) {
  const std::vector<Values> targets = add_targets(graph, settings);
  Value loss;
  for (size_t k = 0; k < heads.size(); ++k) {
    const bool is_auxiliary = k >= targets.size();
    Values inputs = targets[is_auxiliary ? 0 : k];
    inputs.insert(inputs.begin(), heads[k].logits);
    const Value term = emit(loss_op(settings.options, heads[k].loss_weight / batches), inputs);
    graph.output(loss_of_head(k), settings.classifier.model->file != nullptr
                                      ? emit(loss_op(settings.options, 1), inputs)
                                      : emit(Scale{static_cast<float>(batches)}, {term}));
    loss = loss ? loss + term : term;
  }
  return loss;
}

NamedTensors loss_inputs(const StepOptions& options, const Batch& batch) {
  NamedTensors inputs;
  for (size_t k = 0; k <= batch.other_labels.size(); ++k)
    inputs[labels_of_head(k)] = batch.labels_of(k);
  if (!options.class_weights.empty()) {
    inputs[kClassWeights] = Tensor::of({std::ssize(options.class_weights)}, options.class_weights);
  }
  return inputs;
}

}  // namespace tic
