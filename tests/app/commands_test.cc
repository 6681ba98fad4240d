// A few whole runs of the main commands. CI repeats these under the sanitizers, in place of the
// tests in tests/run, inference, training and tools.

#include "tests/support/program.h"

namespace tic {
namespace {

class Commands : public ProgramTest {
 protected:
  void SetUp() override { write_photos("photos", 10); }

  static Words training(int steps) {
    return mobilenet(steps) +
           Words{
               "--dataset_dir=photos",       "--train_image_size=32",     "--num_clones=2",
               "--moving_average_decay=0.9", "--validation_fraction=0.2", "--eval_every_n_steps=2"};
  }
};

TEST_F(Commands, TrainResumeAndFineTune) {
  succeed(training(2));
  succeed(training(4));
  succeed(training(4) + Words{"--train_dir=unbroken"});
  EXPECT_TRUE(checkpoint_bytes() == checkpoint_bytes("unbroken"));

  succeed(training(1) + Words{"--train_dir=tuned", "--checkpoint_path=run/best",
                              "--trainable_scopes=MobilenetV1/Logits"});
  EXPECT_EQ(checkpoint("tuned").at("global_step").values<int64_t>()[0], 1);
}

TEST_F(Commands, EvaluatePredictAndReport) {
  succeed(training(2));
  succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu"});
  EXPECT_THAT(
      succeed({"predict", "--checkpoint_path=run", "--clone_on_cpu", "photos/dark/0.png"}).output,
      has_all("photos/dark/0.png", "light"));
  succeed({"report", "run", "--output_file=report.html"});
  EXPECT_THAT(read_file(folder / "report.html"), has_all("mobilenet_v1_025"));
}

TEST_F(Commands, Export) {
  succeed(training(0));
  const Outcome outcome = run({"export", "--checkpoint_path=run", "--output_file=model.onnx"});
  if (testing::Value(outcome.log, has_all("built without ONNX"))) GTEST_SKIP() << outcome.log;
  ASSERT_EQ(outcome.status, 0) << outcome.log;
  EXPECT_THAT(read_file(folder / "model.onnx"), has_all("logits"));
}

TEST_F(Commands, InspectAndBenchmark) {
  EXPECT_THAT(succeed({"inspect", "--dataset_dir=photos"}).output, has_all("dark", "light"));
  EXPECT_THAT(succeed({"benchmark", "--model_name=lenet", "--batch_size=2", "--clone_on_cpu",
                       "--noceilings", "--timed_steps=2"})
                  .output,
              has_all("images/s"));
}

}  // namespace
}  // namespace tic
