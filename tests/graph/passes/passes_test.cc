#include <gtest/gtest.h>

#include <algorithm>

#include "backends/cpu/cpu_device.h"
#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "base/random.h"
#include "graph/ops/basic.h"
#include "graph/ops/finished_sums.h"
#include "graph/ops/fused.h"
#include "graph/ops/pooling.h"
#include "graph/passes/differentiate.h"
#include "graph/passes/fold_batch_norm.h"
#include "graph/passes/fuse.h"
#include "graph/passes/plan_memory.h"
#include "graph/passes/prune.h"
#include "models/layers/layers.h"
#include "models/zoo/catalogue.h"
#include "runtime/program.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

template <typename T>
int64_t count_ops(const Graph& graph) {
  return std::ranges::count_if(graph.nodes(), [](const Node& node) { return node.op.as<T>(); });
}

// MobileNet v2, with the gradients of the variables whose names start with `scope` as outputs.
Graph mobilenet_gradients(std::string_view scope) {
  Graph graph;
  Network network{graph, TrainingMode{.dropout_keep_prob = 1}};
  const Value images = graph.input("images", floats({2, 64, 64, 3}));
  const Value logits = find_model("mobilenet_v2").build(Scope(network), images, 10)[0];
  Values sources;
  for (size_t k = 0; k < network.variables.size(); ++k) {
    const ModelVariable& variable = network.variables[k];
    if (variable.name.starts_with(scope)) sources.push_back(network.variable_values[k]);
  }
  for (const Value gradient : differentiate(logits, fill(graph, logits.shape(), 1), sources)) {
    graph.output(std::to_string(graph.outputs().size()), gradient);
  }
  return graph;
}

TEST(Differentiate, DoesNoWorkBelowTheFirstTrainedLayer) {
  const Graph graph = prune(mobilenet_gradients("MobilenetV2/Logits"));
  EXPECT_EQ(count_ops<ConvWeightGrad>(graph), 1);
  EXPECT_EQ(count_ops<ConvInputGrad>(graph), 0);
  EXPECT_EQ(count_ops<DepthwiseGrad>(graph), 0);
}

TEST(Fuse, CatchesEveryBlockOfMobilenet) {
  const Graph fused = fuse(mobilenet_gradients(""), [](const Op& op, const Types&) {
    return op.as<SumsAndStatistics>() == nullptr && op.as<SumsAndStatisticsGrad>() == nullptr;
  });
  EXPECT_EQ(count_ops<FusedConv>(fused), 52);
  EXPECT_EQ(count_ops<FusedConvGrad>(fused), 52);
  EXPECT_EQ(count_ops<AffineAdd>(fused), 10);
  EXPECT_EQ(count_ops<Moments>(fused) + count_ops<BatchNormGrad>(fused) + count_ops<Add>(fused), 0);
  EXPECT_EQ(count_ops<AffineCoefficientsGrad>(fused), 2);  // Before the pool, and the logits' bias.
}

TEST(Fuse, LeavesNoStatisticsApartFromTheirSums) {
  const Graph fused = fuse(mobilenet_gradients(""), [](const Op&, const Types&) { return true; });
  EXPECT_EQ(count_ops<SumsAndStatistics>(fused), 52);
  EXPECT_EQ(count_ops<SumsAndStatisticsGrad>(fused), 52);
  EXPECT_EQ(count_ops<FusedConv>(fused), 0);  // Or it would run twice.
}

TEST(Fuse, KeepsStatisticsApartFromSumsThatAreReadBeforeThem) {
  Graph graph;
  const Value gamma = graph.input("gamma", floats({3}));
  const Values moments = emit_all(Moments{}, {graph.input("z", floats({2, 4, 4, 3}))});
  graph.output("mean", emit(Scale{2}, {moments[0]}));
  graph.output("scale",
               emit_all(BatchNormCoefficients{}, {moments[0], moments[1], gamma, gamma})[0]);
  EXPECT_EQ(count_ops<SumsAndStatistics>(fuse(graph, [](const Op&, const Types&) { return true; })),
            0);
}

TEST(PlanMemory, WritesOnlyTheMovingStatisticsOfFusedSumsInPlace) {
  Graph graph;
  const auto computed = [&](const Shape& shape) { return fill(graph, shape, 1); };
  const Values inputs = {computed({3}), computed({3}), computed({}),
                         computed({3}), computed({3}), computed({2, 4, 4, 3})};
  const int node = static_cast<int>(graph.nodes().size());
  graph.add(SumsAndStatistics{Moments{}, {}, SumsAndStatistics::Moving{}}, inputs);
  const MemoryPlan plan = plan_memory(graph, std::vector<size_t>(graph.nodes().size()));
  for (int k = 0; k < inputs.size(); ++k) {
    EXPECT_EQ(plan.places.at({node, k}) == plan.places.at({k, 0}), k < 2) << k;
  }
}

TEST(Fuse, MakesNothingThatTheDeviceLacks) {
  const ReferenceDevice device;
  const Graph fused = fuse(mobilenet_gradients(""), std::bind_front(&Target::supports, &device));
  for (const Node& node : fused.nodes()) {
    EXPECT_TRUE(!node.is_computed() || device.supports(node.op, fused.types(node.inputs)))
        << node.op.name();
  }
}

TEST(FoldBatchNorm, KeepsTheLogitsAndLeavesOnlyBiasesAfterWeights) {
  for (const bool has_gamma : {false, true}) {
    Graph graph;
    Network network{graph};
    const Scope scope = Scope(network).with({.batch_norm = BatchNorm{.has_gamma = has_gamma}});
    const Layers layers = {conv("conv", 5, {3, 3}), depthwise("depthwise", {3, 3}),
                           separable("separable", 7, {3, 3}, 2), batch_norm("after_no_weights"),
                           dense("dense", 6, {.activation = kLinear})};
    graph.output("y", chain(scope, graph.input("x", floats({2, 5, 4, 3})), layers));
    NamedTensors variables;
    for (const ModelVariable& variable : network.variables) {
      const float least = variable.name.ends_with("weights") ? -1 : 0.1;
      variables[variable.name] = random_floats(variable.shape, variables.size(), least, 1);
    }
    ReferenceDevice device;
    const auto run = [&](const Graph& version, NamedTensors given) {
      given["x"] = random_floats({2, 5, 4, 3}, 99);
      return interpret(version, device, given);
    };
    const NamedTensors expected = run(graph, variables);

    const Graph folded = fold_batch_norm(graph);
    variables = fold_variables(graph, variables);
    expect_close(run(folded, variables), expected, 1e-5);
    EXPECT_EQ(count_ops<BatchNormCoefficients>(folded), 0);
    const auto is_all_ones = [](const auto& variable) {
      return std::ranges::all_of(floats_of(variable.second), [](float x) { return x == 1; });
    };
    EXPECT_EQ(std::ranges::count_if(variables, is_all_ones), 4);
  }
}

TEST(FoldBatchNorm, LeavesABatchsOwnStatisticsAlone) {
  const Graph folded = fold_batch_norm(mobilenet_gradients(""));
  EXPECT_EQ(count_ops<BatchNormCoefficients>(folded), 52);
}

MemoryPlan plan_without_scratch(const Graph& graph) {
  return plan_memory(graph, std::vector<size_t>(graph.nodes().size()));
}

TEST(PlanMemory, NeedsOnlyTwoBuffersForAChain) {
  Graph graph;
  Value x = graph.variable("x", floats({1, 8, 8, 4}));
  for (int i = 0; i < 10; ++i) x = emit(Scale{2}, {emit(AvgPool{{.size = {3, 3}}}, {x})});
  graph.output("y", x);
  EXPECT_EQ(plan_without_scratch(graph).arena_bytes, 2 * x.type().bytes());
}

TEST(PlanMemory, UpdatesAVariableInPlaceUnlessItIsReadLater) {
  Graph graph;
  const Value a = graph.variable("a", floats({100}));
  const Value b = graph.variable("b", floats({100}));
  graph.assign("a", emit(Scale{2}, {a}));
  graph.assign("b", emit(Scale{2}, {b}));
  graph.output("old b", emit(Scale{1}, {b}));
  const MemoryPlan plan = plan_without_scratch(graph);
  EXPECT_FALSE(plan.late_assignments.contains("a"));
  EXPECT_TRUE(plan.late_assignments.contains("b"));
}

// Ops that work in place and ops that cannot, on inputs and variables, with random results.
Graph random_graph(Random& random, const TensorType& type) {
  Graph graph;
  Values values = {graph.input("input", type), graph.variable("a", type),
                   graph.variable("b", type)};
  const size_t leaves = values.size();
  const auto recent = [&] { return values[values.size() - 1 - random.below(leaves)]; };
  const auto any = [&] { return values[random.below(values.size())]; };
  for (int64_t left = 1 + random.below(20); left > 0; --left) {
    const Value first = random.coin() ? recent() : any();
    const Value second = any();
    const Value wide = emit(Concat{}, {first, second});
    const Values choices = {first + second, emit(Scale{0.5F}, {first}),
                            emit(AvgPool{{.size = {3, 3}}}, {first}),
                            emit(SliceChannels{1, type.shape[3]}, {wide})};
    values.push_back(choices[random.below(choices.size())]);
  }
  const auto computed = [&] { return values[leaves + random.below(values.size() - leaves)]; };
  graph.output("last", values.back());
  graph.output("other", computed());
  graph.assign("a", computed());
  graph.assign("b", computed());
  return graph;
}

TEST(Program, GivesWhatUnplannedMemoryGives) {
  const TensorType type = floats({1, 3, 4, 5});
  CpuDevice device(1);
  for (int seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    Random random(derive_key(seed, "graph"));
    const Graph graph = random_graph(random, type);
    NamedTensors state = {{"a", random_floats(type.shape, 1)}, {"b", random_floats(type.shape, 2)}};
    Program program(graph, device, state);
    const Tensor input = random_floats(type.shape, 3);
    program.feed("input", input);

    for (int run = 0; run < 2; ++run) {
      const NamedTensors expected =
          interpret(graph, device, {{"input", input}, {"a", state["a"]}, {"b", state["b"]}});
      program.run();
      NamedTensors actual = state;
      for (const char* output : {"last", "other"}) actual[output] = program.fetch(output);
      expect_close(actual, expected, 0);
    }
  }
}

}  // namespace
}  // namespace tic
