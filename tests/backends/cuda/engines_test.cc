// What the real cuDNN offers the real models on an H100.

#include <set>

#include "backends/selftest/large_cases.h"
#include "backends/selftest/layer_cases.h"
#include "backends/selftest/op_check.h"
#include "graph/ops/convolution.h"
#include "runtime/prepared_graph.h"
#include "step/step_graphs.h"
#include "tests/backends/cuda/on_double.h"
#include "tests/backends/cuda/timed_models.h"
#include "tools/benchmark/step_work.h"

namespace tic {
namespace {

OfflineGpu an_h100(Precision precision, bool deterministic = false) {
  start_double();
  return cuda::platform().find_offline_gpu("H100", {precision, deterministic});
}

StepWork work_of(const std::string& model, int batch_size, const OfflineGpu& card) {
  return count_step_work(default_step_of(model, batch_size, card.target->precision()),
                         {.on_cpu = false, .precision = card.target->precision()}, *card.target);
}

class LargeBatches : public testing::TestWithParam<const char*> {
 protected:
  // Returns the last batch that fitted.
  static int expect_tensor_cores(const std::function<int(int)>& next_batch) {
    int fitted = 0;
    for (int batch = 32;; batch = next_batch(batch)) {
      const OfflineGpu card = an_h100(Precision::kBfloat16);
      const StepWork work = work_of(GetParam(), batch, card);
      if (work.memory_bytes > card.memory_bytes) return fitted;
      EXPECT_EQ(work.convolutions_without_tensor_cores, 0) << "at batch " << batch;
      fitted = batch;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(Models, LargeBatches, timed_models(),
                         [](const auto& info) { return info.param; });

// They pass the workspace of 512 MiB, and tensors of 2^31 values.
TEST_P(LargeBatches, KeepTheirTensorCores) {
  EXPECT_GT(expect_tensor_cores([](int batch) { return batch + 450; }), 1800);
}

TEST_P(LargeBatches, SlowEveryOneThatFitsKeepsItsTensorCores) {
  const int largest = expect_tensor_cores([](int batch) { return batch + 1; });
  fmt::print("{} fits up to batch {}\n", GetParam(), largest);
  EXPECT_GT(largest, 1800);
}

TEST(TensorCores, AreCountedAsMissingInFloat32) {
  // LeNet's two convolutions, in three directions, less the first one's input gradient.
  EXPECT_EQ(work_of("lenet", 32, an_h100(Precision::kFloat32)).convolutions_without_tensor_cores,
            5);
}

class LargeEngineCases : public testing::TestWithParam<Precision> {};
INSTANTIATE_TEST_SUITE_P(Precisions, LargeEngineCases,
                         testing::Values(Precision::kFloat32, Precision::kBfloat16),
                         [](const auto& info) { return std::string(name_of(info.param)); });

TEST_P(LargeEngineCases, AreOfferedEveryEngineThatTheTimedModelsAre) {
  const OfflineGpu card = an_h100(GetParam());
  std::set<std::string> checked;
  for (const auto& make : engine_cases(image_type_of(GetParam()))) {
    for (const OpCase& test : make()) {
      const std::shared_ptr<EngineChoice> engines = engines_of(test, *card.target);
      if (engines == nullptr) continue;
      for (const Engine& engine : engines->candidates()) checked.insert(engine.name);
    }
  }
  for (const char* model : {"mobilenet_v1", "mobilenet_v2", "inception_v3", "resnet50"}) {
    for (const int batch : {32, 256}) {
      const Graph step = gradient_graph(default_step_of(model, batch, GetParam()), 0, 1).parts[0];
      const PreparedGraph prepared = prepare_for(*card.target, fuse_for(*card.target, step));
      for (size_t k = 0; k < prepared.kernels.size(); ++k) {
        if (prepared.kernels[k].engines.empty()) continue;
        const Node& node = prepared.fused.nodes()[k];
        for (const Engine& engine : prepared.kernels[k].engines.front()->candidates()) {
          EXPECT_TRUE(checked.contains(engine.name))
              << engine.name << " for "
              << describe(node.op.name(), signature_of(prepared.fused, node));
        }
      }
    }
  }
}

void expect_to_be_passed_over(const std::string& engine, const OpCase& test) {
  start_double("careless_engine=" + engine);
  std::vector<std::string> log;
  GpuOptions options = kExactly;
  options.log_engine = [&](const std::string& line) { log.push_back(line); };
  EXPECT_LE(error_against_reference(test, *open_gpu(0, options)),
            test.in_float32 ? kBfloat16Tolerance : 2e-5)
      << test.name;
  EXPECT_THAT(log.at(0), testing::AllOf(testing::HasSubstr(engine),
                                        testing::HasSubstr("passed over, as it is off by")))
      << test.name;
}

// Whichever engine would be taken is made wrong, in each direction and precision.
TEST(SpotCheck, KeepsAWrongEnginesResultsOut) {
  for (const DType images : {DType::kFloat32, DType::kBfloat16}) {
    CaseList cases(0, images);
    add_conv(cases, {.size = {3, 2}, .stride = 2}, {3, 9, 12, 16}, 24);
    for (const OpCase& test : std::move(cases).finish()) {
      start_double();
      const std::string usual = engines_of(test, *open_gpu())->current().name;

      expect_to_be_passed_over(usual, test);
    }
  }
}

// As in a first step, behind a gamma that starts at zero.
TEST(SpotCheck, FindsAWrongEngineThoughAnOperandIsZeros) {
  for (const DType images : {DType::kFloat32, DType::kBfloat16}) {
    CaseList cases(0, images);
    add_conv(cases, {.size = {3, 2}, .stride = 2}, {3, 9, 12, 16}, 24);
    for (const OpCase& whole : std::move(cases).finish()) {
      start_double();
      const std::string usual = engines_of(whole, *open_gpu())->current().name;
      for (const auto& [name, tensor] : whole.given) {
        OpCase test = whole;
        test.given[name] = Tensor::zeros(tensor.type());
        expect_to_be_passed_over(usual, test);
      }
    }
  }
}

TEST(SlicedBatch, GivesTheWholeBatchsResults) {
  for (const DType images : {DType::kFloat32, DType::kBfloat16}) {
    start_double();
    GpuOptions options = kExactly;
    options.max_convolved_values = 8 * 7 * 7 * 8;  // Of 8 examples, with their channels padded.
    const std::unique_ptr<Device> gpu = open_gpu(0, options);

    Graph graph;
    const Window window{.size = {3, 3}, .stride = 2};
    const Value x = graph.input("x", floats({21, 7, 7, 3}));
    const Value weights = graph.input("weights", floats({3, 3, 3, 5}));
    const Value y = emit(Conv{window}, {x, weights});
    emit(ConvInputGrad{window, x.type().shape}, {y, weights});
    emit(ConvWeightGrad{window}, {y, x});

    for (const auto& make : convolution_cases(graph, images)) {
      const OpCase test = make().front();
      cuda_double::take_journal(0);
      EXPECT_LE(error_against_reference(test, *gpu), test.in_float32 ? kBfloat16Tolerance : 2e-5)
          << test.name;
      EXPECT_THAT(cuda_double::take_journal(0),
                  testing::Contains(
                      testing::Field(&cuda_double::Entry::what, testing::StartsWith("convolution")))
                      .Times(3));
    }
  }
}

}  // namespace
}  // namespace tic
