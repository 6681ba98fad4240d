#include "backends/selftest/large_cases.h"

#include <set>
#include <utility>

#include "backends/selftest/layer_cases.h"
#include "graph/ops/convolution.h"
#include "runtime/prepared_graph.h"

namespace tic {
namespace {

LazyCases::value_type lazily(DType images, const std::function<void(CaseList&)>& add) {
  return [=] {
    CaseList cases(0, images);
    add(cases);
    return std::move(cases).finish();
  };
}

}  // namespace

LazyCases engine_cases(DType images) {
  struct Layer {
    Window window;
    Shape images;
    int64_t depth;
  };
  const Layer layers[] = {
      {{.size = {1, 1}}, {32, 1, 1, 2048}, 1001},
      {{.size = {7, 7}, .stride = 2, .padding = kCentred}, {4, 224, 224, 3}, 64},
      {{.size = {1, 7}}, {8, 17, 17, 160}, 160},
      {{.size = {1, 1}}, {8, 70, 70, 32}, 64},
      {{.size = {3, 3}, .stride = 2}, {8, 56, 56, 32}, 64},
      {{.size = {3, 3}, .stride = 2, .padding = kValid}, {8, 35, 35, 96}, 96},
      {{.size = {3, 3}, .stride = 2}, {8, 56, 56, 128}, 128},
      {{.size = {3, 3}}, {16, 56, 56, 64}, 64},
      {{.size = {5, 5}, .padding = kValid}, {32, 5, 5, 128}, 768},
      {{.size = {3, 3}, .padding = kValid}, {8, 149, 149, 32}, 32}};
  LazyCases lists;
  for (const Layer& layer : layers) {
    lists.push_back(lazily(images, [layer](CaseList& cases) {
      add_conv(cases, layer.window, layer.images, layer.depth);
    }));
  }
  return lists;
}

// A thread takes eight channels at once if they divide, and else one. Kernels that sum have the
// highest cap, and reach it with the odd channels, on a million pixels.
LazyCases capped_grid_cases(DType images) {
  LazyCases lists;
  for (const Shape& shape : {Shape{8, 182, 182, 32}, Shape{8, 420, 420, 3}}) {
    lists.push_back(lazily(
        images, [shape](CaseList& cases) { add_fused_block(cases, {.size = {3, 3}}, shape); }));
    lists.push_back(lazily(images, [shape](CaseList& cases) {
      add_fused_residual(cases, shape, kRelu, /*is_read_twice=*/true);
      cases.add(Moments{}, {cases.values(shape)});
    }));
    lists.push_back(
        lazily(images, [shape](CaseList& cases) { add_pooling(cases, {.size = {3, 3}}, shape); }));
  }
  if (images != DType::kBfloat16) return lists;
  // Each block of a pointwise kernel then walks through several tiles.
  lists.push_back(lazily(images, [](CaseList& cases) {
    const Window pixel{.size = {1, 1}};
    add_fused_conv(cases, pixel, {8, 75, 75, 144}, 24, ConvInput::kBatchNorm, {});
    add_fused_conv(cases, pixel, {8, 75, 75, 24}, 144, ConvInput::kResidualSum,
                   {kRelu, kRelu, true});
    add_fused_conv(cases, {{3, 3}, 2}, {8, 299, 299, 3}, 32, ConvInput::kPicture, {});
  }));
  return lists;
}

LazyCases convolution_cases(const Graph& graph, DType images) {
  LazyCases lists;
  std::set<std::string> seen;
  for (const Node& node : graph.nodes()) {
    if (!is_convolution(node.op)) continue;
    const Signature types = signature_of(graph, node);
    if (!seen.insert(describe(node.op.name(), types)).second) continue;
    lists.push_back(lazily(images, [op = node.op, in = types.in](CaseList& cases) {
      const bool takes_weights = op.as<ConvWeightGrad>() == nullptr;
      cases.add(op, {cases.values(in[0].shape),
                     takes_weights ? cases.weights(in[1].shape) : cases.values(in[1].shape)});
    }));
  }
  return lists;
}

bool is_convolution(const Op& op) {
  return op.as<Conv>() != nullptr || op.as<ConvInputGrad>() != nullptr ||
         op.as<ConvWeightGrad>() != nullptr;
}

}  // namespace tic
