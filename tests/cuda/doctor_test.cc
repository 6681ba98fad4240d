#include "tests/cuda/gpu_program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

class LargeDoctor : public GpuProgramTest {
 protected:
  std::string only_problem(const std::string& settings, const Words& flags = {}) {
    set_double(settings);
    const Outcome outcome = run(Words{"doctor", "--json"} + flags);
    EXPECT_EQ(outcome.status, 1);
    const Json problems = Json::parse(outcome.output)["problems"];
    EXPECT_EQ(problems.size(), 1) << problems;
    return problems.dump();
  }
};

TEST_F(LargeDoctor, ListsAndTestsEveryGpu) {
  set_double("gpus=2,card=T4");
  const Json report = Json::parse(succeed({"doctor", "--json", "--burn_in_secs=0.01"}).output);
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
  EXPECT_THAT(only_problem("gpus=2,faulty_gpu=1,wrong_convolutions_after=0"),
              has_all("GPU 1 (double of H100) gives wrong results", "Conv [", "dmesg"));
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

class LargeGpuCheck : public GpuProgramTest {
 protected:
  // The real sanitizer would find no GPU, so a script that only shows its options stands in for it.
  Outcome rehearse(const std::string& part) const {
    const fs::path sanitizer =
        folder.write("bin/compute-sanitizer", "#!/bin/sh\necho \"sanitizer $*\"\n");
    fs::permissions(sanitizer, fs::perms::owner_all);
    // Nor would PyTorch, so this answers in its place, with a step of one second.
    const fs::path peer = folder.write("bin/peer", R"(#!/bin/sh
[ "$1" = -c ] && exit 0
echo '{"versions": "a stand-in", "imports_mib": 0}'
while read -r _; do echo '{"step_secs": [1], "peak_mib": 1}'; done
)");
    fs::permissions(peer, fs::perms::owner_all);
    setenv("TIC_PEER_PYTHON", peer.c_str(), /*replace=*/1);
    setenv("PATH", (folder / "bin:/usr/bin:/bin").c_str(), /*replace=*/1);
    return run({"--tiny", "--only=" + part, "--program=" + program_path()},
               source_file("scripts/check_gpu.sh"));
  }
};

TEST_F(LargeGpuCheck, PassesOnSoundGpus) {
  set_double("gpus=2");
  const Outcome outcome = rehearse("results");
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.log;
  EXPECT_THAT(outcome.output,
              has_all("No problems found", "on 2 GPU(s) against the CPU", "step 2: loss",
                      "--tool=racecheck", "by default", "All checks passed"));
}

TEST_F(LargeGpuCheck, TimesUsBesideThePeerEagerAndCompiled) {
  set_double("gpus=1");
  const Outcome outcome = rehearse("speed");
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.log;
  EXPECT_THAT(outcome.output,
              has_all("| `mobilenet_v1` | 1 |", " / 1.0 / 1.0 |", "in bf16, against a stand-in"));
}

TEST_F(LargeGpuCheck, FailsOnAGpuThatComputesWrongly) {
  set_double("gpus=1,wrong_convolutions_after=0");
  const Outcome outcome = rehearse("results");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output,
              has_all("FAILED: doctor", "TOO FAR", "FAILED: mobilenet_v1_025 on 1 GPU(s) against"));
}

TEST_F(LargeGpuCheck, FailsWithNoGpu) {
  set_double("driver=none");
  EXPECT_THAT(rehearse("results").output, has_all("FAILED: there is no GPU"));
}

}  // namespace
}  // namespace tic
