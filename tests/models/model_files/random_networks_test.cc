// Users can put layers in orders that no built-in model has. Fusion, folding, planned memory and
// the tuned kernels must give what the reference back end gives for the graph as it was built.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "base/random.h"
#include "base/text.h"
#include "graph/ops/basic.h"
#include "graph/ops/loss.h"
#include "graph/passes/differentiate.h"
#include "graph/passes/fold_batch_norm.h"
#include "graph/passes/prune.h"
#include "runtime/program.h"
#include "tests/models/model_files/built_model.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class RandomFile {
 public:
  explicit RandomFile(Random& random) : random_(random) {}

  // A large epsilon keeps a batch norm of a few values from magnifying their rounding.
  std::string text() {
    const std::string trunk = layers(2, true);
    const std::string first = layers(1, true);
    return fmt::format(
        "{{name: Net, defaults: {{batch_norm: {{epsilon: 0.1}}}}, trunk: {{layers: {}}}, "
        "heads: [{{name: A, layers: {}}}, {{name: B, loss_weight: 0.5, layers: {}}}]}}",
        trunk, first, layers(1, true));
  }

 private:
  std::string any(const std::vector<std::string>& words) {
    return words[random_.below(std::ssize(words))];
  }

  std::string window(bool may_shrink) {
    const std::string kernel = any({"1", "2", "3", "3", "5", "[1, 7]", "[4, 2]", "17"});
    const std::string stride = may_shrink ? any({"1", "1", "2", "3"}) : "1";
    return fmt::format("kernel: {}, stride: {}, padding: {}", kernel, stride,
                       any({"same", "centred"}));
  }

  std::string finish() {
    const std::string activation = any({"relu", "relu6", "hard_swish", "none"});
    return fmt::format("activation: {}, batch_norm: {}", activation,
                       any({"true", "true", "false", "{gamma: false}"}));
  }

  std::string depth() { return "depth: " + any({"1", "3", "8", "8", "19"}) + ", "; }

  std::string layer(int levels, bool may_shrink) {
    const int64_t kind = random_.below(levels > 0 ? 14 : 10);
    std::string options = kind == 0 || kind == 1 || kind == 2 ? depth() : "";
    if (kind <= 5) options += window(may_shrink);
    if (kind <= 3) options += ", " + finish();
    if (kind <= 5) {
      const char* kinds[] = {"conv", "conv", "separable", "depthwise", "max_pool", "avg_pool"};
      return fmt::format("{}: {{{}}}", kinds[kind], options);
    }
    if (kind <= 8) {
      return any({"batch_norm", "batch_norm: {activation: none}", "dropout: {keep_prob: 0.7}",
                  "local_response_norm", "squeeze_excite"});
    }
    if (kind == 9) return may_shrink ? any({"global_avg_pool", "dense: {depth: 6}"}) : "batch_norm";
    const std::string first = layers(levels - 1, false);
    if (kind <= 11)
      return fmt::format("branches: {{paths: [{}, {}]}}", first, layers(levels - 1, false));
    return fmt::format(
        "residual: {{layers: {}, {}}}", first,
        any({"scale: 0.5", "activation: none", "activation: hard_swish", "scale: 1"}));
  }

  std::string layers(int levels, bool may_shrink) {
    std::vector<std::string> items(random_.below(4));
    for (std::string& item : items) item = layer(levels, may_shrink);
    return "[" + join(items, ", ") + "]";
  }

  Random& random_;
};

NamedTensors random_variables(const Network& network) {
  NamedTensors variables;
  for (const ModelVariable& variable : network.variables) {
    const uint64_t key = variables.size();
    variables[variable.name] = variable.shape.size() > 1
                                   ? initial_values(variable.initializer, variable.shape, key)
                                   : random_floats(variable.shape, key, 0.2, 1);
  }
  return variables;
}

void add_loss_and_gradients(BuiltModel& built) {
  Graph& graph = built.graph;
  const Value labels = graph.input("labels", {DType::kInt32, {built.heads[0].shape()[0]}});
  const Value targets = emit(SmoothTargets{BuiltModel::kClasses}, {labels});
  const Value loss = emit(CrossEntropy{1}, {built.heads[0], targets}) +
                     emit(CrossEntropy{0.5}, {built.heads[1], targets});
  Values sources;
  std::vector<std::string> names;
  for (size_t k = 0; k < built.network.variables.size(); ++k) {
    if (built.network.variables[k].role == VariableRole::kStatistic) continue;
    sources.push_back(built.network.variable_values[k]);
    names.push_back(built.network.variables[k].name + "/gradient");
  }
  const Values gradients = differentiate(loss, fill(graph, {}, 1), sources);
  for (size_t k = 0; k < names.size(); ++k) graph.assign(names[k], gradients[k]);
  graph.output("loss", loss);
}

// Runs `tuned` on the CPU, with `variables` in place of those among `given`.
void expect_as_reference(const Graph& plain, const NamedTensors& given, const Graph& tuned,
                         NamedTensors variables) {
  ReferenceDevice reference;
  const NamedTensors expected = interpret(prune(plain), reference, given);
  for (const auto& [name, tensor] : expected)
    variables.try_emplace(name, Tensor::zeros(tensor.type()));
  for (auto& [name, tensor] : variables) tensor = copy_of(tensor);

  CpuDevice device(1);
  Program program(tuned, device, variables);
  for (const auto& [name, on_device] : program.inputs()) program.feed(name, given.at(name));
  program.run();

  // Some gradients are zero but for rounding, so each is held to the size of the largest.
  float largest = 0;
  for (const auto& [name, tensor] : expected) {
    for (const float value : floats_of(tensor)) largest = std::max(largest, std::abs(value));
  }
  for (const auto& [name, tensor] : expected) {
    SCOPED_TRACE(name);
    const Tensor& actual =
        plain.outputs().contains(name) ? program.fetch(name) : variables.at(name);
    expect_close(floats_of(actual), floats_of(tensor), {1e-4 * largest});
  }
}

void check_network(int seed) {
  Random random(derive_key(seed, "network"));
  const std::string yaml = RandomFile(random).text();
  const int64_t side = 4 + random.below(6);
  const Shape images = {3, side, side, random.coin() ? 1 : 3};
  SCOPED_TRACE(fmt::format("seed {}, on {}: {}", seed, to_string(images), yaml));

  BuiltModel training(model_from(yaml), images, /*trains=*/true);
  add_loss_and_gradients(training);
  const NamedTensors variables = random_variables(training.network);
  NamedTensors given = variables;
  given["images"] = distinct_floats(images, seed);
  given["rate"] = Tensor::scalar(0.5F);
  given["keys"] = Tensor::zeros({DType::kInt64, {images[0]}});
  given["labels"] = Tensor::zeros({DType::kInt32, {images[0]}});
  given["labels"].values<int32_t>()[1] = 2;
  expect_as_reference(training.graph, given, training.graph, variables);

  BuiltModel inference(model_from(yaml), images);
  inference.graph.output("A", inference.heads[0]);
  inference.graph.output("B", inference.heads[1]);
  expect_as_reference(inference.graph, given, fold_batch_norm(inference.graph),
                      fold_variables(inference.graph, variables));
}

TEST(RandomNetworks, TrainAndInferAsTheReferenceDoes) {
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) check_network(seed);
}

TEST(SlowRandomNetworks, TrainAndInferAsTheReferenceDoes) {
  for (int seed = 100; seed < 2000; ++seed) check_network(seed);
}

}  // namespace
}  // namespace tic
