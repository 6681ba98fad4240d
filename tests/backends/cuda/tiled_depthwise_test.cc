#include "kernels/cuda/tiled_depthwise.h"

#include <cmath>
#include <set>

#include "backends/selftest/case_list.h"
#include "backends/selftest/interpreter.h"
#include "backends/selftest/op_check.h"
#include "graph/ops/fused.h"
#include "runtime/prepared_graph.h"
#include "tests/backends/cuda/on_double.h"

namespace tic {
namespace {

TEST(TiledDepthwise, MatchesTheReference) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  for (const OpCase& test : tiled_depthwise_cases(DType::kFloat32)) {
    EXPECT_LE(error_against_reference(test, *gpu), 2e-5) << test.name;
  }
  for (const OpCase& test : tiled_depthwise_cases(DType::kBfloat16)) {
    EXPECT_LE(error_against_reference(test, *gpu), kBfloat16Tolerance) << test.name;
  }
}

void add_plain_cases(CaseList& cases, const Window& window, const Shape& images) {
  const Tensor x = cases.values(images);
  const Tensor weights = cases.weights({window.size.height, window.size.width, images[3], 1});
  const Tensor dy = cases.values(cases.add(Depthwise{window}, {x, weights}));
  cases.add(DepthwiseGrad{window}, {dy, x, weights});
}

// A tile is four or seven columns wide, and here two rows high.
TEST(TiledDepthwise, MatchesTheReferenceWhereverTheImageEndsInATile) {
  CaseList cases(0);
  for (const int64_t side : {3, 5}) {
    for (const int stride : {1, 2}) {
      for (const Padding padding : {kSame, kCentred, kValid}) {
        const int64_t least = padding == kValid ? side : 1;
        for (int64_t more = 0; more < 32; ++more) {
          add_plain_cases(cases, {{side, side}, stride, padding},
                          {2, least + more % 5, least + more, 4});
        }
      }
    }
  }
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  for (const OpCase& test : std::move(cases).finish()) {
    EXPECT_LE(error_against_reference(test, *gpu), 2e-5) << test.name;
  }
}

int number_of(Activation activation) { return static_cast<int>(activation.kind); }

// The names of the specialized kernels that some convolutions get.
struct TiledKernels {
  void add_forward(const formulas::Sweep& sweep, Activation of_x) {
    if (!kernels::cuda::has_tiled_depthwise(sweep, of_x)) return;
    names.insert(fmt::format("{}/{} {}", sweep.rows.window, sweep.rows.stride, number_of(of_x)));
  }

  void add_backward(const formulas::Sweep& sweep, kernels::cuda::DepthwiseGradOptions options) {
    if (!kernels::cuda::has_tiled_depthwise_grad(sweep, options)) return;
    names.insert(fmt::format("gradient {}/{} {} {}", sweep.rows.window, sweep.rows.stride,
                             number_of(options.of_x), number_of(options.of_y)));
  }

  std::set<std::string> names;
};

std::set<std::string> all_tiled_kernels() {
  TiledKernels all;
  for (int64_t side = 1; side <= 11; ++side) {
    for (int stride = 1; stride <= 4; ++stride) {
      const formulas::Sweep sweep = Window{{side, side}, stride}.sweep({2, 32, 32, 8});
      for (const Activation of_x : {kRelu, kHardSwish, kSigmoid, kSilu, kGelu}) {
        all.add_forward(sweep, of_x);
        for (const Activation of_y : {kRelu, kHardSwish, kSigmoid, kSilu, kGelu})
          all.add_backward(sweep, {of_x, of_y, false});
      }
    }
  }
  return all.names;
}

// `doctor` runs these cases on a real GPU.
TEST(TiledDepthwise, HasACaseForEveryKernel) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  TiledKernels covered;
  for (const OpCase& test : tiled_depthwise_cases(DType::kBfloat16)) {
    const Graph fused = fuse_for(*gpu, test.graph);
    for (const Node& node : fused.nodes()) {
      if (const auto* op = node.op.as<FusedConv>()) {
        covered.add_forward(op->window.sweep(fused.type(node.inputs[0]).shape),
                            op->affine.value_or(kLinear));
      }
      if (const auto* op = node.op.as<FusedConvGrad>()) {
        covered.add_backward(
            op->window.sweep(*op->dx),
            {op->affine.value_or(kLinear), op->affine_grad.value_or(kLinear), op->adds});
      }
    }
  }
  EXPECT_EQ(covered.names, all_tiled_kernels());
  EXPECT_EQ(covered.names.size(), 26);
}

int64_t count_nans(const Tensor& tensor) {
  return std::ranges::count_if(tensor.values<float>(), [](float v) { return std::isnan(v); });
}

// The kernels load real pixels in place of the padding, some of them from other images.
TEST(TiledDepthwise, KeepsNanWithinItsWindows) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  const Shape shape = {3, 6, 6, 4};
  const Window window{.size = {3, 3}};
  const Tensor x = Tensor::zeros(floats(shape));
  const int64_t image = element_count(shape) / shape[0];
  x.values<float>()[image] = NAN;  // In the corners of the middle image.
  x.values<float>()[2 * image - 1] = NAN;
  const Tensor weights = Tensor::zeros(floats({3, 3, 4, 1}));

  EXPECT_EQ(count_nans(run_op(*gpu, Depthwise{window}, {x, weights})[0]), 8);
  EXPECT_EQ(count_nans(run_op(*gpu, DepthwiseGrad{window}, {x, x, weights})[0]), 8);
}

TEST(TiledDepthwise, KeepsNanThroughAClamp) {
  CaseList cases(0);
  const Tensors affine = cases.affine_inputs({2, 6, 18, 4});
  affine[0].values<float>()[(18 + 5) * 4] = NAN;  // Under the centre of one window only.
  const Window window{{3, 3}, 2};
  cases.add("clamped", affine + Tensors{cases.weights({3, 3, 4, 1}), cases.values({2, 3, 9, 4})},
            [&](Graph& /*graph*/, const Values& in) {
              const Value x = emit(Affine{kRelu6}, {in[0], in[1], in[2]});
              return Values{emit(Depthwise{window}, {x, in[3]}),
                            emit_all(DepthwiseGrad{window}, {in[4], x, in[3]})[1]};
            });
  const OpCase test = std::move(cases).finish().front();

  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  const NamedTensors results = interpret(fuse_for(*gpu, test.graph), *gpu, test.given);
  EXPECT_EQ(results.size(), 2);
  for (const auto& [name, result] : results) EXPECT_EQ(count_nans(result), 1) << name;
}

TEST(TiledDepthwise, LeavesBatchesBeyond32BitsToTheGeneralKernels) {
  for (const auto& [batch, is_tiled] : {std::pair{1024, true}, {2048, false}}) {
    const formulas::Sweep sweep = Window{{3, 3}, 2}.sweep({batch, 112, 112, 96});
    EXPECT_EQ(kernels::cuda::has_tiled_depthwise(sweep, kRelu), is_tiled);
    EXPECT_EQ(kernels::cuda::has_tiled_depthwise_grad(sweep, {kRelu, kRelu, false}), is_tiled);
  }
}

}  // namespace
}  // namespace tic
