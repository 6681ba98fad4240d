#include "tests/backends/cuda/gpu_program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

class LargeDoctor : public GpuProgramTest {
 protected:
  std::string only_problem(const std::string& settings, const Words& flags = {}) {
    set_double(settings);
    const Outcome outcome = run(Words{"doctor", "--quick", "--json"} + flags);
    EXPECT_EQ(outcome.status, 1);
    const Json problems = Json::parse(outcome.output)["problems"];
    EXPECT_EQ(problems.size(), 1) << problems;
    return problems.dump();
  }
};

TEST_F(LargeDoctor, ListsAndTestsEveryGpu) {
  set_double("gpus=2,card=T4");
  const Json report =
      Json::parse(succeed({"doctor", "--quick", "--json", "--burn_in_secs=0.01"}).output);
  EXPECT_THAT(report["problems"], testing::IsEmpty());
  ASSERT_EQ(report["devices"].size(), 3);
  const Json& gpu = report["devices"][2];
  EXPECT_EQ(gpu["name"], "GPU 1 (double of T4)");
  EXPECT_EQ(gpu["compute_capability"], "7.5");
  EXPECT_GT(gpu["checks"], 200);
  EXPECT_EQ(gpu["checks_passed"], gpu["checks"]);
  EXPECT_GT(gpu["burn_in_rounds"], 0);
  EXPECT_GT(report["link_bytes_per_sec"], 0);
  EXPECT_THAT(report["libraries"]["cuDNN"].get<std::string>(), testing::StartsWith("9."));
}

TEST_F(LargeDoctor, NamesTheGpuAndTheOpThatAreWrong) {
  set_double("gpus=2,faulty_gpu=1,wrong_convolutions_after=0");
  const Outcome outcome = run({"doctor", "--quick", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const std::string problems = Json::parse(outcome.output)["problems"].dump();
  // Where a spot check meets the wrong value, every engine is turned down.
  EXPECT_THAT(problems, has_all("GPU 1 (double of H100) gives wrong results", "Conv [", "dmesg",
                                "none of its plans works"));
  EXPECT_THAT(problems, testing::Not(testing::HasSubstr("GPU 0")));
}

TEST_F(LargeDoctor, FindsBrokenLinks) {
  EXPECT_THAT(only_problem("gpus=2,p2p=corrupts"), has_all("peer-to-peer", "NCCL_P2P_DISABLE=1"));
}

TEST_F(LargeDoctor, FindsAGpuThatFailsOnlyUnderLoad) {
  EXPECT_THAT(only_problem("gpus=1,wrong_under_load_after=0", {"--burn_in_secs=1"}),
              has_all("GPU 0 (double of H100) failed under load", "power supply"));
}

TEST_F(LargeDoctor, GivesTheCureForAnOldDriver) {
  EXPECT_THAT(only_problem("driver=old"), has_all("too old", "Install driver"));
}

// Small cases never get Hopper's own engines.
TEST_F(LargeDoctor, SlowNamesAWrongEngineThatOnlyLargeConvolutionsGet) {
  set_double("gpus=1,wrong_bfloat16_engine=input_grad:73");
  const Outcome outcome = run({"doctor", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const Json report = Json::parse(outcome.output);
  EXPECT_THAT(report["problems"].dump(), has_all("wrong results in 1 check", "in bfloat16",
                                                 "input_grad:73", "--exclude_cudnn_engines"));
  EXPECT_THAT(report["devices"][1]["engines"].get<Words>(),
              testing::IsSupersetOf({"forward:62 in bf16", "weight_grad:10 in bf16"}));
}

class LargeModelCheck : public GpuProgramTest {
 protected:
  // The last convolution alone has 1,280 channels.
  static constexpr const char* kLastConvolution = "MobilenetV2/Conv_1/weights";

  Json check(const std::string& faults, const Words& flags = {}) {
    set_double("gpus=1," + faults);
    const Outcome outcome = run(Words{"doctor", "--json", "--model_name=mobilenet_v2_035",
                                      "--batch_size=8", "--train_image_size=64"} +
                                flags);
    Json report = Json::parse(outcome.output);
    EXPECT_EQ(outcome.status, report["problems"].empty() ? 0 : 1);
    return report;
  }

  static Json gradients(const Json& report, const char* precision) {
    return report["devices"][1]["gradients"][precision];
  }
};

TEST_F(LargeModelCheck, PassesOnASoundGpu) {
  const Json report = check("");
  EXPECT_THAT(report["problems"], testing::IsEmpty());
  EXPECT_EQ(gradients(report, "fp32")["errors"].size(), 158);
  EXPECT_GT(gradients(report, "bf16")["worst_error"], gradients(report, "fp32")["worst_error"]);
  EXPECT_GT(report["devices"][1]["checks"], 100);
}

TEST_F(LargeModelCheck, FindsOneGradientThatIsZeroOrDoubled) {
  for (const char* factor : {"0", "2"}) {
    const Json report = check(std::string("scaled_gradient_depth=1280,gradient_factor=") + factor);
    EXPECT_THAT(report["problems"].dump(), has_all("1 wrong gradient", kLastConvolution));
    for (const char* precision : {"fp32", "bf16"}) {
      EXPECT_EQ(gradients(report, precision)["wrong"], 1);
      EXPECT_NEAR(gradients(report, precision)["errors"][kLastConvolution].get<double>(), 1, 0.1);
    }
  }
}

TEST_F(LargeModelCheck, SlowFindsAnEngineThatIsWrongInBfloat16AloneUntilItIsRuledOut) {
  const std::string fault = "wrong_bfloat16_engine=forward:22";
  const Json report = check(fault);
  EXPECT_EQ(gradients(report, "fp32")["wrong"], 0);
  EXPECT_GT(gradients(report, "bf16")["wrong"], 0);
  EXPECT_THAT(report["problems"].dump(), has_all("forward:22", "--exclude_cudnn_engines"));
  EXPECT_THAT(check(fault, {"--exclude_cudnn_engines=forward:22"})["problems"], testing::IsEmpty());
}

TEST_F(LargeModelCheck, FindsAReplayOnAStaleBatch) {
  const Json report = check("stale_replays=1");
  EXPECT_GT(gradients(report, "fp32")["wrong"], 100);
  EXPECT_GT(gradients(report, "bf16")["wrong"], 100);
}

TEST_F(LargeModelCheck, NeedsAGpu) {
  EXPECT_THAT(check("driver=none")["problems"].dump(), has_all("driver"));
  EXPECT_EQ(run({"doctor", "--model_name=lenet", "--clone_on_cpu"}).status, 2);
}

}  // namespace
}  // namespace tic
