// The fused kernels, against the reference running the ops that they replace.

#include <gmock/gmock.h>

#include "backends/selftest/interpreter.h"
#include "graph/ops/fused.h"
#include "graph/ops/pooling.h"
#include "graph/passes/differentiate.h"
#include "graph/passes/fuse.h"
#include "models/layers/layers.h"
#include "tests/backends/cpu/cpu_test.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::AnyOfArray;
using testing::Each;
using testing::Not;

struct Block {
  WindowCase shape;
  std::optional<int64_t> depth;  // None for a depthwise layer.
  Activation before;
  Activation after;
  Activation of_sum;
  bool has_batch_norm;
  bool has_side_branch;  // Whose gradient is added to the layer's.
  bool trains_weights;
};

// A layer between an Affine and a residual sum, with its result and every gradient as outputs.
Graph block_graph(const Block& block, NamedTensors& given) {
  Graph graph;
  const auto input = [&](const std::string& name, const Tensor& values) {
    return graph.input(name, (given[name] = values).type());
  };
  const auto& [window, images] = block.shape;
  const Values first = {input("z", random_floats(images, 1, -3, 3)),
                        input("scale", random_floats({images[3]}, 2, 1, 3)),
                        input("shift", random_floats({images[3]}, 3))};
  const Value x = emit(Affine{block.before}, first);

  Network network{graph, TrainingMode{}};
  const Scope scope = Scope(network).with({block.after, BatchNorm{.decay = 0.9, .epsilon = 0.5F}});
  const LayerOptions options{
      .stride = window.stride, .padding = window.padding, .batch_norm = block.has_batch_norm};
  const Value y = (block.depth ? conv("layer", *block.depth, window.size, options)
                               : depthwise("layer", window.size, options))(scope, x);
  Value result = emit(Add{block.of_sum}, {y, input("residual", random_floats(y.shape(), 4))});
  if (block.has_side_branch) result = emit(Concat{}, {result, emit(AvgPool{window}, {x})});
  graph.output("result", result);

  Values sources = first;
  for (size_t k = 0; k < network.variables.size(); ++k) {
    const ModelVariable& variable = network.variables[k];
    const bool is_weights = variable.shape.size() == 4;
    given[variable.name] =
        random_floats(variable.shape, 5 + k, -1, is_weights && block.depth ? 1 : 3);
    if (variable.role == VariableRole::kStatistic || (is_weights && !block.trains_weights))
      continue;
    sources.push_back(network.variable_values[k]);
  }
  const Value dresult = input("dresult", random_floats(result.shape(), 20));
  for (const Value gradient : differentiate(result, dresult, sources)) {
    graph.output(fmt::format("gradient {}", graph.outputs().size() - 1), gradient);
  }
  return graph;
}

Block random_block(int seed, bool is_depthwise) {
  constexpr Activation kActivations[] = {kRelu6, kRelu, kHardSwish, kLinear};
  WindowCase shape = random_window_case(seed, is_depthwise ? 70 : 24);
  shape.images[0] += 3;  // The statistics of fewer values are too sensitive to rounding.
  shape.images[2] += shape.window.stride;  // A result of one pixel is not fused.
  return {.shape = shape,
          .depth = is_depthwise ? std::nullopt : std::optional<int64_t>(1 + seed * 11 % 40),
          // Never linear: the batch norm would then cancel the gradient of its shift exactly.
          .before = kActivations[seed % 3],
          .after = kActivations[seed / 2 % 4],
          .of_sum = seed < 12 ? kLinear : kRelu,
          .has_batch_norm = seed % 7 != 0,
          .has_side_branch = seed % 4 == 1,
          .trains_weights = seed % 5 != 0};
}

std::vector<std::string_view> op_names(const Graph& graph) {
  std::vector<std::string_view> names;
  for (const Node& node : graph.nodes()) names.push_back(node.op.name());
  return names;
}

class CpuFusedKernel : public OnEachTarget {
 protected:
  // Fuses all that the CPU has but the op named `left_out`. Nothing of `absorbed` may remain.
  static void expect_fused_matches_reference(bool is_depthwise,
                                             const std::vector<std::string_view>& absorbed,
                                             std::string_view left_out) {
    for (int seed = 0; seed < 24; ++seed) {
      const Block block = random_block(seed, is_depthwise);
      SCOPED_TRACE(fmt::format("seed {}: {}", seed, block.shape.describe()));
      NamedTensors given;
      const Graph graph = block_graph(block, given);
      CpuDevice cpu(1 + seed % 2 * 2);
      const Graph fused = fuse(graph, [&](const Op& op, const Types& in) {
        return cpu.supports(op, in) && op.name() != left_out;
      });
      ASSERT_THAT(op_names(fused), Each(Not(AnyOfArray(absorbed))));

      ReferenceDevice reference;
      expect_close(interpret(fused, cpu, given), interpret(graph, reference, given), 2e-4);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Simd, CpuFusedKernel, OnEachTarget::targets(), OnEachTarget::name);

TEST_P(CpuFusedKernel, DepthwiseBetweenBatchNorms) {
  expect_fused_matches_reference(
      true, {Depthwise::kName, DepthwiseGrad::kName, Moments::kName, BatchNormGrad::kName}, "");
}

TEST_P(CpuFusedKernel, DenseBetweenBatchNorms) {
  expect_fused_matches_reference(false,
                                 {Conv::kName, ConvInputGrad::kName, ConvWeightGrad::kName,
                                  Moments::kName, BatchNormGrad::kName},
                                 "");
}

TEST_P(CpuFusedKernel, BatchNormGradientAndResidual) {
  expect_fused_matches_reference(true, {FusedConvGrad::kName}, FusedConvGrad::kName);
}

// Two of ResNet's units: the second's convolution reads the clamped sum of the first.
TEST_P(CpuFusedKernel, DenseTakesItsGradientBackThroughTheSumBeforeIt) {
  for (int seed = 0; seed < 12; ++seed) {
    const auto [window, images] = random_block(seed, /*is_depthwise=*/false).shape;
    NamedTensors given;
    Graph graph;
    const auto input = [&](const std::string& name, const Shape& shape) {
      return graph.input(name, (given[name] = random_floats(shape, given.size(), -4, 4)).type());
    };
    const Values sources = {
        input("z", images), input("scale", {images[3]}), input("shift", {images[3]}),
        input("residual", images),
        input("weights", {window.size.height, window.size.width, images[3], 1 + seed * 5})};
    const Value branch = emit(Affine{}, {sources[0], sources[1], sources[2]});
    const Value x = emit(Add{seed % 3 == 0 ? kRelu6 : kRelu}, {branch, sources[3]});
    Value y = emit(Conv{window}, {x, sources[4]});
    if (seed % 2 == 1) y = emit(Concat{}, {y, emit(AvgPool{window}, {x})});
    for (const Value gradient : differentiate(y, input("dy", y.shape()), sources)) {
      graph.output(fmt::format("gradient {}", graph.outputs().size()), gradient);
    }

    CpuDevice cpu(1 + seed % 3);
    const Graph fused =
        fuse(graph, [&](const Op& op, const Types& in) { return cpu.supports(op, in); });
    ASSERT_THAT(op_names(fused), Each(testing::Ne(AffineCoefficientsGrad::kName))) << seed;
    ReferenceDevice reference;
    expect_close(interpret(fused, cpu, given), interpret(graph, reference, given), 1e-5);
  }
}

}  // namespace
}  // namespace tic
