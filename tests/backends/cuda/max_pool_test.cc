#include "backends/selftest/case_list.h"
#include "backends/selftest/op_check.h"
#include "graph/ops/argmax_pooling.h"
#include "graph/ops/pooling.h"
#include "runtime/prepared_graph.h"
#include "tests/backends/cuda/on_double.h"

namespace tic {
namespace {

// Many of its values tie.
OpCase pool_and_gradient(const Window& of_pool, const Window& of_gradient, DType images) {
  CaseList cases(0, images);
  const Tensor x = cases.eighths({2, 8, 10, 16}, -1, 0.5F);
  const Tensor dy = cases.values(of_gradient.output_type(x.type(), 16).shape);
  cases.add("pool and gradient", {dy, x}, [&](Graph& /*graph*/, const Values& in) {
    return Values{emit(MaxPool{of_pool}, {in[1]}), emit(MaxPoolGrad{of_gradient}, in)};
  });
  return std::move(cases).finish().front();
}

bool keeps_argmax(const OpCase& test, Device& gpu) {
  const Graph lowered = fuse_for(gpu, test.graph);
  return std::ranges::any_of(lowered.nodes(),
                             [](const Node& node) { return node.op.as<MaxUnpool>() != nullptr; });
}

TEST(GpuMaxPool, KeepsItsArgmaxForItsOwnGradientOnly) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  const Window of_pool{{3, 3}, 2, kCentred};
  for (const Padding padding : {kCentred, kSame}) {
    for (const DType images : {DType::kFloat32, DType::kBfloat16}) {
      const OpCase test = pool_and_gradient(of_pool, {{3, 3}, 2, padding}, images);
      EXPECT_EQ(keeps_argmax(test, *gpu), padding == of_pool.padding);
      EXPECT_LE(error_against_reference(test, *gpu), test.in_float32 ? kBfloat16Tolerance : 2e-5);
    }
  }
}

}  // namespace
}  // namespace tic
