#include "base/text.h"
#include "io/checkpoints/checkpoint_files.h"
#include "tests/support/program.h"

namespace tic {
namespace {

class BadInput : public ProgramTest {
 protected:
  // One message, which has all the parts.
  template <typename... Parts>
  void expect_refusal(const Words& words, int status, const Parts&... parts) const {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, status) << outcome.log;
    const size_t message = outcome.log.find(" error: ");
    ASSERT_NE(message, std::string::npos) << outcome.log;
    EXPECT_EQ(message, outcome.log.rfind(" error: ")) << outcome.log;
    EXPECT_THAT(outcome.log.substr(message), has_all(parts...));
  }
};

TEST_F(BadInput, AWrongCommandLineExitsWithTwoAndWritesNothing) {
  expect_refusal({}, 2, "--dataset_dir");
  expect_refusal({"evaluate"}, 2, "not a command", "eval");
  expect_refusal({"eval"}, 2, "--checkpoint_path");
  expect_refusal({"--flagfile=absent"}, 2, "--flagfile=absent", "No such file");
  expect_refusal(lenet(1) + Words{"--optimizer=adgrad"}, 2, "--optimizer=adgrad",
                 "Did you mean adagrad?");
  expect_refusal(lenet(1) + Words{"--preprocessing_name=x"}, 2, "--preprocessing_name=x");
  expect_refusal(lenet(1) + Words{"--learning_rate_decay_type=x"}, 2, "polynomial");
  expect_refusal(lenet(1) + Words{"--train_image_size=3"}, 2, "--train_image_size=3", "4 or more");
  expect_refusal(lenet(1) + Words{"--trainable_scopes=("}, 2, "not a regular expression");
  expect_refusal(lenet(1) + Words{"--trainable_scopes=Logits"}, 2, "matches nothing");
  expect_refusal(lenet(1) + Words{"--train_dir=gs://bucket/run"}, 2, "not a URL");
  expect_refusal(lenet(1) + Words{"--validation_fraction=1"}, 2, "below 1");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(BadInput, AskingForGpusNeverGetsTheCpuInSilence) {
  expect_refusal(lenet(1) + Words{"--clone_on_cpu=False"}, 1, "asks for a GPU, but",
                 "--clone_on_cpu");
  expect_refusal(lenet(1) + Words{"--clone_on_cpu=", "--num_clones=2"}, 1, "--clone_on_cpu=True");
  EXPECT_THAT(succeed(lenet(0) + Words{"--clone_on_cpu="}).log,
              has_all("warning: Running on the CPU"));
}

TEST_F(BadInput, AModelTooLargeForMemory) {
  const Words huge = {"--batch_size=60000", "--train_image_size=2000", "--num_clones=2",
                      "--learning_rate_decay_type=fixed"};
  expect_refusal(mobilenet(1) + huge, 1, "GiB", "--batch_size");
}

TEST_F(BadInput, APictureThatCannotBeDecodedCostsNoFinishedStep) {
  write_photos("photos/train", 40);
  folder.write("photos/train/dark/broken.jpg", "not a picture");
  const Words one_at_a_time = {"--dataset_dir=photos", "--batch_size=1", "--log_every_n_steps=1",
                               "--max_bad_examples=0"};
  expect_refusal(mobilenet(100) + one_at_a_time, 1, "broken.jpg");
  const auto steps_done = split_lines(read_file(folder / "run/metrics.jsonl")).size();
  EXPECT_EQ(checkpoint().at("global_step").values<int64_t>()[0], steps_done);
}

TEST_F(BadInput, ResumingOnClassesWhoseIdsHaveShifted) {
  write_photos("photos", 10);
  succeed(mobilenet(1) + Words{"--dataset_dir=photos"});
  fs::rename(folder / "photos/dark", folder / "photos/night");
  expect_refusal(mobilenet(2) + Words{"--dataset_dir=photos"}, 1, "\"night\" is new",
                 "\"dark\" is gone");
}

TEST_F(BadInput, AV1CheckpointInTheTrainDirIsNotTrainedOver) {
  fs::copy(test_data("formats/checkpoint_v1"), folder / "run");
  expect_refusal(lenet(1), 1, "does not fit this model");
}

TEST_F(BadInput, ATrainDirThatCannotBeMade) {
  folder.write("file", "");
  expect_refusal(lenet(1) + Words{"--train_dir=file/run"}, 1, "file/run");
}

TEST_F(BadInput, AnotherModelsTrainDirIsLeftAsItIs) {
  succeed(mobilenet(1));
  const std::string flags = read_file(folder / "run/flags.txt");
  expect_refusal(lenet(2), 1, "does not fit this model", "a new --train_dir");
  EXPECT_EQ(read_file(folder / "run/flags.txt"), flags);
}

TEST_F(BadInput, ADamagedCheckpoint) {
  succeed(mobilenet(1));
  fs::resize_file(data_file(folder / "run/model.ckpt-1", 0, 1), 1000);
  expect_refusal({"eval", "--checkpoint_path=run"}, 1, "model.ckpt-1.data");
  expect_refusal({"eval", "--checkpoint_path=absent"}, 1, "absent");
}

}  // namespace
}  // namespace tic
