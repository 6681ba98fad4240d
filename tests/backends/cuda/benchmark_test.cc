#include "tests/backends/cuda/gpu_program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::HasSubstr;

class LargeGpuBenchmark : public GpuProgramTest {
 protected:
  static Words quick() { return Words{"benchmark", "--timed_steps=1"} + tiny(1); }
};

// The double aborts if the profile or the ceilings break one of its rules.
TEST_F(LargeGpuBenchmark, ProfilesScalesAndMeasuresCeilings) {
  const Json result =
      Json::parse(succeed(quick() + Words{"--num_clones=1,2", "--profile", "--json"}).output);
  EXPECT_EQ(result["device"], "GPU 0 (double of H100)");
  EXPECT_GT(result["gpu_memory_mb"], 0);
  EXPECT_GT(result["ceilings"]["flops_per_sec"], 0);
  EXPECT_EQ(result["scaling"].size(), 2);
  EXPECT_THAT(result["profile"].dump(), has_all("AllReduce", "cuDNN"));
}

TEST_F(LargeGpuBenchmark, RefusesTooManyClonesBeforeItTimesAny) {
  set_double("gpus=2");
  const Outcome outcome = run(quick() + Words{"--num_clones=1,2,4"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, HasSubstr("--num_clones=4 needs 4 GPUs"));
  EXPECT_THAT(outcome.log, testing::Not(HasSubstr("Timing")));
}

TEST_F(LargeGpuBenchmark, StartsAgainWithoutBrokenPeerToPeer) {
  set_double("gpus=2,p2p=corrupts");
  const Outcome outcome = succeed(quick() + Words{"--num_clones=2", "--noceilings"});
  EXPECT_THAT(outcome.log, HasSubstr("Starting again with NCCL_P2P_DISABLE=1"));
  EXPECT_THAT(outcome.output, has_all("2 clones, the first on GPU 0", "Verdict:"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

class CardPlan : public GpuProgramTest,
                 public testing::WithParamInterface<std::pair<std::string, double>> {};
INSTANTIATE_TEST_SUITE_P(LargeModels, CardPlan,
                         testing::Values(std::pair{"mobilenet_v1", 15},
                                         std::pair{"mobilenet_v2", 15},
                                         std::pair{"resnet50", 16.45},
                                         std::pair{"inception_v3", 21}),
                         [](const auto& info) { return info.param.first; });

// With the real plug-in, where it is built.
TEST_P(CardPlan, MovesFewEnoughBytesInFewEnoughKernels) {
  if (fs::exists(fs::path(program_path()).replace_filename("libtrain_image_classifier_cuda.so")))
    unsetenv("TIC_CUDA_PLUGIN");
  const auto& [model, most_passes] = GetParam();
  const Json plan = Json::parse(succeed({"benchmark", "--plan_only=H100", "--batch_size=256",
                                         "--model_name=" + model, "--json"})
                                    .output);
  EXPECT_EQ(plan["precision"], "bf16");
  EXPECT_EQ(plan["convolutions_without_tensor_cores"], 0);

  const std::map<std::string, int> most_kernels = {
      {"mobilenet_v1", 245}, {"mobilenet_v2", 460}, {"resnet50", 520}, {"inception_v3", 980}};
  EXPECT_LE(plan["kernels"].get<int>(), most_kernels.at(model));

  // Millions of convolution outputs in an image, as timm counts them.
  const std::map<std::string, double> outputs = {
      {"mobilenet_v1", 5.04}, {"mobilenet_v2", 6.68}, {"resnet50", 11.11}, {"inception_v3", 8.97}};
  const double pass_bytes = outputs.at(model) * 1e6 * 256 * 2;
  const double passes = plan["bytes_moved"].get<double>() / pass_bytes;
  EXPECT_LE(passes, most_passes);
  EXPECT_GT(passes, 6);  // Each output is written and read thrice, and its gradient once each.
  EXPECT_NEAR(plan["passes"].get<double>(), passes, 0.1);
  EXPECT_GT(plan["planned_memory_mb"].get<double>(), pass_bytes / (1 << 20));
}

TEST_F(LargeGpuBenchmark, PlansForAGpuWithNoDriver) {
  set_double("driver=none");
  const Words plan = {"benchmark", "--model_name=lenet"};
  EXPECT_THAT(
      succeed(plan + Words{"--plan_only=rtx 4090"}).output,
      has_all("on RTX4090, in bf16", "kernels", "passes", "needed", "Nothing was run or timed"));
  EXPECT_THAT(succeed(plan + Words{"--plan_only=T4"}).output, HasSubstr("in fp32"));
  EXPECT_THAT(run(plan + Words{"--plan_only=T4", "--precision=bf16"}).log,
              HasSubstr("the T4 has no bf16"));
  const Outcome unknown = run(plan + Words{"--plan_only=H101"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.log, has_all("--plan_only=H101 is not known", "A100"));
}

}  // namespace
}  // namespace tic
