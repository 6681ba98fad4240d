#include "tasks/classification/loss.h"

#include "base/named.h"
#include "graph/ops/basic.h"
#include "graph/ops/image.h"
#include "graph/ops/loss.h"
#include "tasks/classification/head_kind.h"
#include "tasks/classification/mixing.h"

namespace tic {
namespace {

struct Loss {
  std::string_view name;
  Op (*op)(float weight, float threshold);
};

constexpr Loss kLosses[] = {
    {"softmax", [](float weight, float /*threshold*/) -> Op { return CrossEntropy{weight}; }},
    {"sigmoid",
     [](float weight, float threshold) -> Op { return SigmoidLoss{weight, threshold}; }}};

Op loss_op(const ClassificationOptions& options, const HeadKind& kind, float weight) {
  const Loss& loss = find_named(kLosses, kind.loss_name(options), "loss");
  Op op = loss.op(weight, static_cast<float>(options.sigmoid_target_threshold));
  if (options.sigmoid_target_threshold > 0 && op.as<SigmoidLoss>() == nullptr) {
    fail_usage(
        "--sigmoid_target_threshold has no meaning for --loss={}. Use --loss=sigmoid, or leave it "
        "out",
        loss.name);
  }
  return op;
}

TargetSpec target_spec(const ClassificationOptions& options, const ModelSpec& spec, size_t head) {
  return {label_target_name(head), spec.batch_size, spec.classes[head],
          static_cast<float>(options.label_smoothing)};
}

// For each main head, what its loss takes after the logits.
std::vector<Values> add_targets(Graph& graph, const ClassificationOptions& options,
                                const ModelSpec& spec) {
  const Value mixes = options.mixing.is_on()
                          ? graph.input(kTargetMixes, MixPairs::mixes_type(spec.batch_size))
                          : Value{};
  std::vector<Values> of_heads;
  for (size_t k = 0; k < spec.heads(); ++k) {
    const Value targets = kind_of_head(spec, k).add_targets(graph, target_spec(options, spec, k));
    of_heads.push_back({mixes ? emit(MixPairs{}, {targets, mixes}) : targets});
  }
  return of_heads;
}

}  // namespace

std::vector<std::string> loss_names() { return names_of(kLosses); }

Losses add_classification_loss(const ClassificationOptions& options, bool has_class_weights,
                               const ModelSpec& spec, const Values& logits, int batches) {
  Graph& graph = *logits.front().graph;
  std::vector<Values> targets = add_targets(graph, options, spec);
  if (has_class_weights) {
    targets[0].push_back(graph.input(kClassWeights, floats({spec.classes[0]})));
  }

  Losses losses;
  for (size_t k = 0; k < logits.size(); ++k) {
    const Head& head = spec.head(k);
    const size_t target = head.is_auxiliary ? 0 : k;
    const HeadKind& kind = kind_of_head(spec, target);
    Values inputs = targets[target];
    inputs.insert(inputs.begin(), logits[k]);
    const Value term = emit(loss_op(options, kind, head.loss_weight / batches), inputs);
    losses.of_heads.push_back(spec.model->file != nullptr
                                  ? emit(loss_op(options, kind, 1), inputs)
                                  : emit(Scale{static_cast<float>(batches)}, {term}));
    losses.total = losses.total ? losses.total + term : term;
  }
  return losses;
}

NamedTensors target_inputs(const ClassificationOptions& options, const ModelSpec& spec,
                           const Batch& batch) {
  NamedTensors inputs;
  for (size_t k = 0; k < spec.heads(); ++k) {
    const TargetSpec target = target_spec(options, spec, k);
    inputs[target.name] = kind_of_head(spec, k).target_input(batch.targets.at(target.name), target);
  }
  return inputs;
}

}  // namespace tic
