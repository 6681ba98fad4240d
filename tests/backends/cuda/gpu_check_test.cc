// Rehearses scripts/check_gpu.sh against the double.

#include <csignal>

#include "tests/backends/cuda/gpu_program.h"
#include "tests/support/recorded.h"
#include "tests/support/running_program.h"

namespace tic {
namespace {

class LargeGpuCheck : public GpuProgramTest {
 protected:
  LargeGpuCheck() {
    // The real sanitizer would find no GPU, so a script that only shows its options stands in for
    // it.
    write_tool("compute-sanitizer", "echo \"sanitizer $*\"\n");
    // Nor would PyTorch, so this answers in its place, with a step of one second.
    const fs::path peer = write_tool("peer", R"([ "$1" = -c ] && exit 0
echo '{"versions": "a stand-in", "mode": "its only mode", "imports_mib": 0}'
while read -r _; do echo '{"step_secs": [1], "peak_mib": 1}'; done
)");
    setenv("TIC_PEER_PYTHON", peer.c_str(), /*replace=*/1);
    setenv("PATH", (folder / "bin:/usr/bin:/bin").c_str(), /*replace=*/1);
    set_double("gpus=1");
  }

  fs::path write_tool(const std::string& name, const std::string& commands) const {
    fs::path tool = folder.write("bin/" + name, "#!/bin/sh\n" + commands);
    fs::permissions(tool, fs::perms::owner_all);
    return tool;
  }

  static Words options(const std::string& part) {
    return {"--tiny", "--only=" + part, "--output_dir=my figures", "--program=" + program_path()};
  }

  Outcome rehearse(const std::string& part, const Words& more = {}) const {
    return run(options(part) + more, source_file("scripts/check_gpu.sh"));
  }

  Json figures_of(const std::string& part) const {
    return Json::parse(read_file(folder / "my figures" / (part + ".json")));
  }

  std::string log_of(const std::string& part) const {
    return read_file(folder / "my figures" / (part + ".log"));
  }

  Json check_named(const std::string& part, const std::string& name) const {
    const Json figures = figures_of(part);
    for (const Json& check : figures["checks"]) {
      if (check["name"] == name) return check;
    }
    return {};
  }
};

constexpr const char* kStepCheck = "the step of mobilenet_v2_035 at batch 8";

TEST_F(LargeGpuCheck, PassesOnSoundGpus) {
  set_double("gpus=2");
  const Outcome outcome = rehearse("results");
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.log;
  EXPECT_THAT(outcome.output, has_all("on 2 GPU(s) against the CPU", "All checks passed"));
  EXPECT_THAT(log_of("results"), has_all("step 2: loss", "global step 40"));
  EXPECT_EQ(figures_of("results")["status"], "passed");
  EXPECT_GE(check_named("results", "a default run learns")["figures"]["accuracy"], 0.9);
  EXPECT_EQ(check_named("results", "a detector on 2 GPU(s) against the CPU")["status"], "passed");
  EXPECT_EQ(check_named("results", kStepCheck)["figures"]["devices"][1]["gradients"].size(), 2);
}

class SlowPlantedFault : public LargeGpuCheck, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Faults, SlowPlantedFault,
                         testing::Values("scaled_gradient_depth=1280,gradient_factor=0",
                                         "scaled_gradient_depth=1280,gradient_factor=2",
                                         "wrong_bfloat16_engine=forward:22", "stale_replays=1",
                                         "wrong_convolutions_after=0"));

TEST_P(SlowPlantedFault, FailsTheCheck) {
  set_double(std::string("gpus=1,") + GetParam());
  const Outcome outcome = rehearse("results");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, has_all(std::string("FAILED: ") + kStepCheck));
  EXPECT_EQ(figures_of("results")["status"], "failed");
  EXPECT_FALSE(check_named("results", kStepCheck)["figures"]["problems"].empty());
}

TEST_F(LargeGpuCheck, SlowFailsWhenReplaysKeepAnOldBatch) {
  set_double("gpus=1,stale_replays=1");
  const Outcome outcome = rehearse("results");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, has_all(std::string("FAILED: ") + kStepCheck, "TOO FAR"));
  EXPECT_EQ(check_named("results", "doctor")["status"], "failed");
}

TEST_F(LargeGpuCheck, SlowTellsAFaultInTheStreamsFromOneInAKernel) {
  set_double("gpus=1,ignores_edges=1");
  const Outcome outcome = rehearse("results");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, has_all("FAILED: doctor", std::string("FAILED: ") + kStepCheck));
  EXPECT_EQ(rehearse("results", {"--nocuda_streams"}).status, 0);
}

TEST_F(LargeGpuCheck, KeepsTheSanitizersWholeLog) {
  write_tool("compute-sanitizer", R"(echo "sanitizer $*"
echo "========= Invalid __global__ read of size 4 bytes"
seq 1000
exit 1)");
  EXPECT_EQ(rehearse("sanitizers").status, 1);
  EXPECT_THAT(log_of("sanitizers"), has_all("--tool=memcheck --kernel-name kns=3tic",
                                            "--tool=racecheck", "Invalid __global__", "\n1000\n"));
  EXPECT_EQ(check_named("sanitizers", "memcheck")["figures"]["reports"], 1);
}

TEST_F(LargeGpuCheck, SlowWritesItsFiguresWhenTimeRunsOut) {
  write_tool("compute-sanitizer", "echo started\nsleep 1000 &\nwait\n");
  EXPECT_EQ(rehearse("sanitizers", {"--part_secs=10"}).status, 1);
  EXPECT_EQ(figures_of("sanitizers")["status"], "failed");
  EXPECT_EQ(check_named("sanitizers", "a GPU for sanitizers")["figures"]["precision"], "bf16");
  EXPECT_EQ(check_named("sanitizers", "memcheck")["status"], "timed_out");
  EXPECT_THAT(log_of("sanitizers"), has_all("started", "Timed out"));
}

TEST_F(LargeGpuCheck, LeavesItsFiguresSoFarWhenItIsStopped) {
  write_tool("compute-sanitizer", "sleep 1000\n");
  RunningProgram script(
      Words{"/bin/sh", "-c", R"(exec "$@" >&2)", "sh", source_file("scripts/check_gpu.sh")} +
          options("sanitizers"),
      folder.path());
  script.wait_for_log("== memcheck");
  script.send(SIGTERM);
  EXPECT_EQ(script.wait().status, 128 + SIGTERM);
  EXPECT_EQ(figures_of("sanitizers")["status"], "unfinished");
  EXPECT_EQ(figures_of("sanitizers")["checks"].size(), 2);
}

TEST_F(LargeGpuCheck, ProfilesUsAlone) {
  const Outcome outcome = rehearse("speed", {"--batch_sizes=2"});
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.log;
  const Json figures = check_named("speed", "mobilenet_v1 at batch 2")["figures"];
  EXPECT_GT(figures["images_per_sec"], 0);
  EXPECT_FALSE(figures["profile"]["kernels"].empty());
  EXPECT_GT(
      check_named("speed", "mobilenet_v1 at batch 2 on one stream")["figures"]["images_per_sec"],
      0);
  EXPECT_THAT(log_of("speed"), has_all("cuDNN's weight_grad:"));
}

TEST_F(LargeGpuCheck, SlowTimesUsBesideThePeerEagerAndCompiled) {
  const Outcome outcome = rehearse("pytorch");
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.log;
  EXPECT_THAT(outcome.output,
              has_all("| `mobilenet_v1` | 1 |", " / 1.0 / 1.0 |", "in bf16, against a stand-in"));
  const Json figures = check_named(
      "pytorch_mobilenet_v1", "mobilenet_v1 at batch 1 beside PyTorch")["figures"]["mobilenet_v1"];
  EXPECT_EQ(figures["pytorch"][1]["images_per_sec"], 1);
}

TEST_F(LargeGpuCheck, FailsInEachPartWithNoGpu) {
  set_double("driver=none");
  EXPECT_EQ(rehearse("results,sanitizers,speed,pytorch").status, 1);
  for (const char* part : {"results", "sanitizers", "speed", "pytorch_mobilenet_v1"}) {
    EXPECT_EQ(figures_of(part)["status"], "failed");
    EXPECT_THAT(log_of(part), has_all("driver"));
  }
}

}  // namespace
}  // namespace tic
