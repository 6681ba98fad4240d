#include "tests/backends/cuda/gpu_program.h"
#include "tests/support/split_runs.h"

namespace tic {
namespace {

class LargeGpuPlacement : public GpuProgramTest {
 protected:
  // The example, with a second label that its pictures show too.
  Words two_streams(int clones) const {
    write_photos("photos", 4);
    std::string list = "file,label,group\n";
    for (int k = 0; k < 4; ++k)
      list += fmt::format("dark/{0}.png,dark,{1}\nlight/{0}.png,light,{1}\n", k,
                          k < 2 ? "low" : "high");
    return Words{"--model_file=" + source_file("configs/models/two_streams.yaml").string(),
                 "--dataset_dir=" + folder.write("photos/list.csv", list).string(),
                 "--validation_fraction=0",
                 "--train_dir=run",
                 "--train_image_size=24",
                 "--batch_size=4",
                 "--clone_on_cpu=False",
                 "--precision=fp32",
                 "--deterministic",
                 fmt::format("--num_clones={}", clones)} +
           two_steps_that_move_everything() +
           Words{"--max_number_of_steps=4", "--log_every_n_steps=4"};
  }

  static Words split() { return split_as("TwoStreams/StreamB=1"); }
};

class SplitOnGpus : public LargeGpuPlacement, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(LargeClones, SplitOnGpus, testing::Values(1, 2));

TEST_P(SplitOnGpus, GivesTheUnsplitWeightsInBothOrdersOfTheStreams) {
  const Words flags = two_streams(GetParam());
  succeed(flags);
  for (const char* order : {"eager=0", "eager=1"}) {
    SCOPED_TRACE(order);
    set_double(order);
    fs::remove_all(folder / "split");
    EXPECT_THAT(succeed(flags + split() + Words{"--log_device_placement"}).log,
                testing::ContainsRegex("clone_0/update/ApplyUpdate[^\n]*: GPU 1"));
    expect_close(checkpoint("split"), checkpoint(), kSplitTolerance);
  }
}

TEST_P(SplitOnGpus, ClipsByTheNormOfBothDevices) {
  const Words flags = two_streams(GetParam()) +
                      Words{"--clip_gradient_norm=0.1", "--mixup_alpha=1", "--drop_path_rate=0.3"};
  succeed(flags);
  succeed(flags + split());
  expect_close(checkpoint("split"), checkpoint(), kSplitTolerance);
}

TEST_F(LargeGpuPlacement, GivesTheUnsplitWeightsOnTheCpuToo) {
  const Words flags = two_streams(2) + Words{"--clone_on_cpu"};
  succeed(flags);
  succeed(flags + split());
  expect_close(checkpoint("split"), checkpoint(), kSplitTolerance);
}

TEST_F(LargeGpuPlacement, BrokenPeerToPeerGivesNoNan) {
  const Words flags = two_streams(1);
  succeed(flags + split() + Words{"--train_dir=sound"});
  set_double("p2p=corrupts");
  EXPECT_THAT(succeed(flags + split()).log, has_all("through host memory", "got wrong values"));
  EXPECT_TRUE(checkpoint_bytes("split") == checkpoint_bytes("sound"));
}

TEST_F(LargeGpuPlacement, ALostGpuEndsTheRun) {
  set_double("faulty_gpu=1,lost_after=600");
  const Outcome outcome =
      run(two_streams(1) + split() + Words{"--max_number_of_steps=100", "--stall_timeout_secs=5"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.log, has_all("error: after step", "GPU 1"));
}

TEST_F(LargeGpuPlacement, TooFewGpusGivesBothFlags) {
  const Outcome outcome = run(two_streams(3) + split());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("--num_clones=3 with --devices_per_clone=2 needs 6 GPUs",
                                   "Use --num_clones=2"));
}

}  // namespace
}  // namespace tic
