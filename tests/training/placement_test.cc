#include "base/random.h"
#include "base/text.h"
#include "tests/support/recorded.h"
#include "tests/support/split_runs.h"

namespace tic {
namespace {

using testing::HasSubstr;

class Placement : public ProgramTest {
 protected:
  // Returns the split run's log.
  std::string expect_as_unsplit(const Words& flags, const Words& split) const {
    for (const char* run : {"run", "split"}) fs::remove_all(folder / run);
    succeed(flags + two_steps_that_move_everything());
    const std::string log = succeed(flags + two_steps_that_move_everything() + split).log;
    expect_close(checkpoint("split"), checkpoint(), kSplitTolerance);
    EXPECT_NEAR(first_loss("split"), first_loss("run"), kSplitTolerance);
    return log;
  }

  double first_loss(const char* run) const {
    return Json::parse(split_lines(read_file(folder / run / "metrics.jsonl")).at(0))["loss"];
  }
};

TEST_F(Placement, AnyLayersOnAnyDevicesGiveTheUnsplitWeights) {
  Random random(derive_key(0, "placements"));
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<int> devices = {0, 1, 2, static_cast<int>(random.below(3))};
    for (size_t k = 1; k < devices.size(); ++k) std::swap(devices[k], devices[random.below(k + 1)]);
    const std::string placement =
        fmt::format("LeNet/conv1={},LeNet/conv2={},LeNet/fc3={},LeNet/fc4={}", devices[0],
                    devices[1], devices[2], devices[3]);
    SCOPED_TRACE(placement);
    expect_as_unsplit(lenet(2) + Words{fmt::format("--num_clones={}", 1 + trial % 2)},
                      split_as(placement, 3));
  }
}

TEST_F(Placement, TheLogHasTheBytesThatCross) {
  // Four pooled pictures of 7 x 7 x 64 floats go there, and their gradient comes back.
  const std::string log =
      expect_as_unsplit(lenet(2) + Words{"--precision=fp32"},
                        split_as("LeNet/fc3=1, LeNet/fc4/=1") + Words{"--log_device_placement"});
  EXPECT_THAT(log, has_all("float32 [4, 7, 7, 64]: from device 0 to 1", "from device 1 to 0",
                           "transfer: 100,352 bytes"));
}

TEST_F(Placement, ADeviceMayHoldOnlyFrozenLayers) {
  expect_as_unsplit(lenet(2) + Words{"--trainable_scopes=LeNet/fc4", "--num_clones=2"},
                    split_as("LeNet/fc4=1"));
}

TEST_F(Placement, SlowInceptionTrainsItsAuxiliaryHeadElsewhere) {
  const Words flags =
      mobilenet(2) + Words{"--model_name=inception_v3", "--train_image_size=107", "--batch_size=2",
                           "--num_threads=1", "--trainable_scopes=.*Logits,.*/Mixed_6e"};
  expect_as_unsplit(flags, split_as("InceptionV3/AuxLogits=1"));
}

TEST_F(Placement, ARunResumesWithAnotherPlacement) {
  succeed(lenet(1) + split_as("LeNet/fc3=1"));
  succeed(lenet(2) + split_as("LeNet=1,LeNet/conv2=0"));
  succeed(lenet(2));
  expect_close(checkpoint("split"), checkpoint(), kSplitTolerance);
}

TEST_F(Placement, DivergenceIsNamedOnWhicheverDevice) {
  const Outcome outcome =
      run(lenet(5) + split_as("LeNet/fc4=1") +
          Words{"--optimizer=sgd", "--learning_rate=1e30", "--trainable_scopes=LeNet/fc4/biases"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.log, has_all("LeNet/fc4/biases has reached", "at step 1"));
}

TEST_F(Placement, MistakesSayWhatToWrite) {
  for (const auto& [placement, devices, advice] : {std::tuple{"LeNet/fc3", 2, "Write it as"},
                                                   {"LeNet/fc3=gpu", 2, "Write it as"},
                                                   {"LeNet/fc3=1", 1, "--devices_per_clone=2"},
                                                   {"LeNet/fc=1", 2, "Did you mean LeNet/fc"},
                                                   {"LeNet/fc3=1,LeNet/fc3=0", 2, "two devices"},
                                                   {"", 2, "leave device 1 idle"},
                                                   {"LeNet=1", 2, "leave device 0 idle"}}) {
    const Outcome outcome = run(lenet(1) + split_as(placement, devices));
    EXPECT_EQ(outcome.status, 2) << placement;
    EXPECT_THAT(outcome.log, HasSubstr(advice));
    EXPECT_FALSE(fs::exists(folder / "split"));
  }
}

TEST_F(Placement, TheBenchmarkSetsItAgainstPlainClones) {
  const Words flags =
      Words{"benchmark", "--timed_steps=2", "--noceilings"} + lenet(1) + split_as("LeNet/fc3=1");
  const Json result = Json::parse(succeed(flags + Words{"--json"}).output);
  EXPECT_EQ(result["devices_per_clone"], 2);
  EXPECT_GT(result["plain_clones_images_per_sec"], 0);
  EXPECT_THAT(succeed(flags).output, testing::ContainsRegex("Split: .*2 plain clones"));
}

}  // namespace
}  // namespace tic
