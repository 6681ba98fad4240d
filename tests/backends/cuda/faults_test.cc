#include "tests/backends/cuda/gpu_program.h"

namespace tic {
namespace {

using testing::ContainsRegex;

// A run that hangs instead fails by ctest's time limit.
class LargeFault : public GpuProgramTest {
 protected:
  static Words impatient() { return {"--stall_timeout_secs=5"}; }

  // The fault strikes some steps into a long run that saves after each. Returns the log.
  std::string expect_failure_in_mid_run(const std::string& fault, int clones, int status,
                                        const Words& more = {}) {
    set_double(fmt::format("faulty_gpu={},{}=3000", clones - 1, fault));
    const Outcome outcome = run(tiny(1000, clones) + Words{"--save_interval_secs=1e-9"} + more);
    EXPECT_EQ(outcome.status, status) << outcome.log;
    EXPECT_THAT(outcome.log, has_all("error: after step", "The same command resumes from"));

    set_double("");
    const auto step = static_cast<int>(checkpoint().at("global_step").values<int64_t>()[0]);
    EXPECT_THAT(outcome.log, ContainsRegex(fmt::format("after step ({}|{}),", step, step + 1)));
    succeed(tiny(step, clones) + Words{"--train_dir=sound"});
    EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("sound"));
    return outcome.log;
  }

  // The run must end with the very weights of one whose links are sound. Returns the log.
  std::string expect_fallback(const std::string& fault, const Words& more = {}) {
    succeed(tiny(1, 2) + Words{"--train_dir=sound"});
    set_double(fault);
    const std::string log = succeed(tiny(1, 2) + more).log;
    EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("sound"));
    return log;
  }
};

TEST_F(LargeFault, MemoryThatAnotherProgramTakes) {
  set_double("malloc_fails_from_mib=33");
  const Outcome outcome = run(tiny(1, 2) + Words{"--batch_size=64", "--train_image_size=128"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, ContainsRegex("GPU . .double of H100. failed in allocating .* MiB: CUDA "
                                         "says: out of memory.*--batch_size"));
}

TEST_F(LargeFault, EveryPlanRefused) {
  set_double("refused_plans=1000");
  const Outcome outcome = run(tiny(1, 2));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("GPU 0", "failed in PackedConv", "no plan",
                                   "CUDNN_STATUS_NOT_SUPPORTED (the plan is refused)"));
}

TEST_F(LargeFault, NoPlanThatRuns) {
  set_double("refused_runs=1000");
  const Outcome outcome = run(tiny(1, 2));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("after step 0,", "failed in PackedConv [2, 32, 32, 3]",
                                   "none of its plans works", "cuDNN says"));
}

TEST_F(LargeFault, AWrongSumOverPeerToPeer) {
  EXPECT_THAT(expect_fallback("p2p=corrupts"),
              has_all("Starting again with NCCL_P2P_DISABLE=1",
                      "GPU 1 (double of H100) got a wrong sum", "IOMMU", "linked by NCCL"));
}

TEST_F(LargeFault, PeerToPeerThatHangs) {
  EXPECT_THAT(
      expect_fallback("p2p=hangs", impatient()),
      has_all("Starting again with NCCL_P2P_DISABLE=1", "did not get through", "linked by NCCL"));
}

TEST_F(LargeFault, AWrongSumWhateverIsSet) {
  EXPECT_THAT(expect_fallback("links=corrupts"),
              has_all("Starting again", "even without peer-to-peer", "linked by host memory"));
}

TEST_F(LargeFault, SlowLinksThatHangWhateverIsSet) {
  setenv("NCCL_P2P_DISABLE", "1", 1);
  EXPECT_THAT(expect_fallback("links=hangs", impatient()), has_all("linked by host memory"));
}

TEST_F(LargeFault, NcclThatFailsToStart) {
  EXPECT_THAT(expect_fallback("nccl_start=fails"),
              has_all("no room in /dev/shm", "--shm-size", "linked by host memory"));
}

TEST_F(LargeFault, NcclThatFailsToConnectIsNotPutDownToPeerToPeer) {
  const std::string log = expect_fallback("nccl_start=fails_late");
  EXPECT_THAT(log, has_all("no room in /dev/shm", "--shm-size", "linked by host memory"));
  EXPECT_THAT(log, testing::Not(has_all("IOMMU")));
}

TEST_F(LargeFault, GpusWithNoPeersNeedNoSecondStart) {
  const std::string log = expect_fallback("peers=0,links=corrupts");
  EXPECT_THAT(log, has_all("linked by host memory"));
  EXPECT_THAT(log, testing::Not(has_all("Starting again")));
}

TEST_F(LargeFault, SlowNcclThatNeverStarts) {
  EXPECT_THAT(expect_fallback("nccl_start=hangs", impatient()),
              has_all("did not finish starting NCCL", "linked by host memory"));
}

TEST_F(LargeFault, ARankThatNeverArrives) {
  EXPECT_THAT(expect_failure_in_mid_run("stalls_after", 3, 4, impatient()),
              ContainsRegex("[0-9], GPU 2 .double of H100. did not .* within 5 s"));
}

TEST_F(LargeFault, SlowASingleGpuThatStalls) {
  EXPECT_THAT(expect_failure_in_mid_run("stalls_after", 1, 4, impatient()),
              has_all("GPU 0 (double of H100) did not finish", "--stall_timeout_secs"));
}

TEST_F(LargeFault, ADeviceThatIsLost) {
  EXPECT_THAT(expect_failure_in_mid_run("lost_after", 3, 1),
              ContainsRegex("GPU 2 .double of H100. failed in .*: (CUDA|cuDNN|cuBLAS) says: "));
}

TEST_F(LargeFault, NcclThatFailsInMidRun) {
  EXPECT_THAT(
      expect_failure_in_mid_run("nccl_fails_after", 2, 1),
      has_all("GPU 1 (double of H100) failed in", "NCCL says", "the connection was closed"));
}

}  // namespace
}  // namespace tic
