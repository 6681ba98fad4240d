#include "backends/selftest/stream_check.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "backends/selftest/case_list.h"
#include "backends/selftest/interpreter.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "graph/ops/pooling.h"
#include "graph/passes/differentiate.h"
#include "runtime/prepared_graph.h"
#include "runtime/program.h"

namespace tic {
namespace {

constexpr int kBranchingBlocks = 3;
constexpr int64_t kBranchDepth = 8;
constexpr Size kBranchWindows[] = {{1, 1}, {3, 3}, {1, 7}};
constexpr int64_t kBlockDepth = kBranchDepth * (std::size(kBranchWindows) + 1);

// Positive, and with a sum of about one, so that no sum cancels and values keep their size.
Tensor averaging_weights(CaseList& cases, Size window, int64_t channels, int64_t depth) {
  Tensor weights = cases.weights({window.height, window.width, channels, depth});
  const float factor = std::exp2(-std::ceil(std::log2(window.area() * channels)));
  for (float& weight : weights.values<float>()) weight = std::abs(weight) * factor;
  return weights;
}

// Blocks as Inception has them, with no kinks. The inputs are dy, x, and then the weights.
Values blocks_and_gradients(Graph& /*graph*/, const Values& inputs) {
  auto weights = inputs.begin() + 2;
  Value x = emit(Conv{{.size = {3, 3}}}, {inputs[1], *weights++});
  for (int block = 0; block < kBranchingBlocks; ++block) {
    Values branches;
    for (const Size window : kBranchWindows) {
      branches.push_back(emit(Conv{{.size = window}}, {x, *weights++}));
    }
    const Value pooled = emit(AvgPool{{.size = {3, 3}}}, {x});
    branches.push_back(emit(Conv{{.size = {1, 1}}}, {pooled, *weights++}));
    x = emit(Concat{}, branches);
  }
  return differentiate(x, inputs[0], {inputs.begin() + 2, inputs.end()});
}

void add_branching_blocks(CaseList& cases) {
  Tensors inputs = {cases.values({2, 9, 9, kBlockDepth}, 0, 4), cases.values({2, 9, 9, 3}, 0, 1),
                    averaging_weights(cases, {3, 3}, 3, kBlockDepth)};
  for (int block = 0; block < kBranchingBlocks; ++block) {
    for (const Size window : kBranchWindows) {
      inputs.push_back(averaging_weights(cases, window, kBlockDepth, kBranchDepth));
    }
    inputs.push_back(averaging_weights(cases, {1, 1}, kBlockDepth, kBranchDepth));
  }
  cases.add("A branching network", inputs, blocks_and_gradients);
}

// Training's first layer, straight from its bytes.
OpCase first_layer_case(CaseList& cases, DType images) {
  const Tensor pixels = Tensor::zeros({DType::kUint8, {3, 7, 5, 3}});
  for (uint8_t& level : pixels.values<uint8_t>()) level = cases.from_one_to(255);
  const Tensor jitter = cases.values({3, sizeof(formulas::Jitter) / sizeof(float)}, 0.5F, 1);
  const Tensor weights = averaging_weights(cases, {3, 3}, 3, kBranchDepth);
  const auto graph_in = [&](DType dtype) {
    Graph graph;
    const Value x = emit(ConvertPixels{.dtype = dtype}, {graph.input("pixels", pixels.type()),
                                                         graph.input("jitter", jitter.type())});
    const Value y = emit(Conv{{.size = {3, 3}}}, {x, graph.input("weights", weights.type())});
    graph.output("y", cast(y, DType::kFloat32));
    return graph;
  };
  OpCase test{"The first layer in " + to_string(images),
              graph_in(images),
              {{"pixels", pixels}, {"jitter", jitter}, {"weights", weights}}};
  if (images != DType::kFloat32) test.in_float32 = graph_in(DType::kFloat32);
  return test;
}

}  // namespace

std::vector<OpCase> branching_cases(DType images) {
  CaseList cases(/*seed=*/0, images);
  add_branching_blocks(cases);
  OpCase first_layer = first_layer_case(cases, images);
  std::vector<OpCase> all = std::move(cases).finish();
  all.push_back(std::move(first_layer));
  return all;
}

bool has_same_bits_when_forked(const OpCase& test, Device& device) {
  // Only the very first run is plain, and a race may take a few replays to show.
  constexpr int kRuns = 3;
  const NamedTensors expected = interpret(fuse_for(device, test.graph), device, test.given);
  Program program(test.graph, device, {});
  const Device::Work replay = device.record([&] { program.run(); });
  for (int run = 0; run < kRuns; ++run) {
    // Or a kernel that starts too early might find the right values of the run before.
    for (const auto& [name, input] : test.given) program.feed(name, Tensor::zeros(input.type()));
    replay();
    for (const auto& [name, input] : test.given) program.feed(name, input);
    replay();
    for (const auto& [name, tensor] : expected) {
      if (std::memcmp(program.fetch(name).data(), tensor.data(), tensor.type().bytes()) != 0) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace tic
