#include "training/evaluator.h"

#include <algorithm>
#include <utility>

#include "passes/fold_batch_norm.h"
#include "passes/prune.h"
#include "pretrained/recognition.h"
#include "runtime/prepared_graph.h"
#include "training/mismatches.h"
#include "training/names.h"

namespace tic {
namespace {

std::string logits_of_head(size_t head) { return fmt::format("logits_{}", head); }

std::vector<ModelVariable> variables_read(const Network& network) {
  std::vector<ModelVariable> variables;
  for (const Node& node : network.graph.nodes()) {
    if (const auto* variable = node.op.as<Variable>()) {
      variables.push_back(
          *std::ranges::find(network.variables, variable->name, &ModelVariable::name));
    }
  }
  return variables;
}

struct InferenceGraph {
  Graph graph;
  std::vector<ModelVariable> variables;  // Those that it reads.
};

InferenceGraph inference_graph(const Classifier& classifier) {
  InferenceGraph inference;
  Network network{inference.graph};
  const Heads heads = add_classifier(network, classifier);
  for (size_t k = 0; k < classifier.heads(); ++k)
    inference.graph.output(logits_of_head(k), heads[k].logits);
  inference.graph = prune(inference.graph);  // Of the heads that only help in training.
  inference.variables = variables_read(network);
  return inference;
}

// Some trainers average no batch-norm statistics, so a variable with no average is read as it is.
std::vector<ModelVariable> as_stored(std::vector<ModelVariable> variables, const Model& model,
                                     const CheckpointReader& checkpoint, bool use_averages) {
  bool has_averages = false;
  for (ModelVariable& variable : variables) {
    if (!use_averages || !checkpoint.types().contains(average_of(variable.name))) continue;
    variable.name = average_of(variable.name);
    has_averages = true;
  }
  if (const Mismatches mismatches = find_mismatches(variables, checkpoint); !mismatches.empty()) {
    fail("{}Check {}, --eval_image_size and --use_grayscale{}", describe(mismatches, checkpoint),
         flag_of(model), what_it_holds(checkpoint));
  }
  if (use_averages && !has_averages) {
    fail("{} holds no moving averages. Use --moving_average_decay=0", checkpoint.prefix().string());
  }
  return variables;
}

Program compile(Classifier classifier, const CheckpointReader& checkpoint, bool use_averages,
                Device& device) {
  classifier.image_type = image_type_of(device.precision());
  const auto [graph, variables] = inference_graph(classifier);
  const std::vector<ModelVariable> stored =
      as_stored(variables, *classifier.model, checkpoint, use_averages);
  const auto workload = [resized = classifier](int batch_size) mutable {
    resized.batch_size = batch_size;
    return inference_workload(resized);
  };
  std::vector<PreparedGraph> graphs =
      prepare_if_it_fits(workload, classifier.batch_size, {&device});

  NamedTensors values;
  for (size_t k = 0; k < variables.size(); ++k) {
    values[variables[k].name] = checkpoint.read(stored[k].name);
  }
  values = fold_variables(graph, std::move(values));
  device.make_current();
  for (auto& [name, tensor] : values) tensor = copy_to(device, tensor);
  return {std::move(graphs.front()), device, values};
}

}  // namespace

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

Evaluator::Evaluator(const Classifier& classifier, const CheckpointReader& checkpoint,
                     bool use_averages, Device& device)
    : heads_(classifier.heads()), program_(compile(classifier, checkpoint, use_averages, device)) {}

HeadLogits Evaluator::logits_of_heads(const Batch& batch) {
  for (const auto& [name, tensor] : image_inputs(batch)) program_.feed(name, tensor);
  program_.run();
  HeadLogits logits(heads_);
  for (size_t k = 0; k < heads_; ++k) logits[k] = program_.fetch(logits_of_head(k)).values<float>();
  return logits;
}

}  // namespace tic
