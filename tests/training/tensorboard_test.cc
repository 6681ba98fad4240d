#include <cmath>
#include <numeric>

#include "base/text.h"
#include "tests/support/events.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::Key;

class TensorBoard : public ProgramTest {
 protected:
  std::map<int64_t, float> scalars(const std::string& tag, const std::string& run = "run") const {
    std::map<int64_t, float> by_step;
    for (const ReadEvent& event : read_events(folder / run)) {
      if (event.scalars.contains(tag)) by_step[event.step] = event.scalars.at(tag);
    }
    return by_step;
  }

  std::map<int64_t, std::map<std::string, Histogram>> histograms() const {
    std::map<int64_t, std::map<std::string, Histogram>> by_step;
    for (const ReadEvent& event : read_events(folder / "run")) {
      if (!event.histograms.empty()) by_step[event.step] = event.histograms;
    }
    return by_step;
  }
};

double sum_of_squares(const Tensor& tensor) {
  const std::span<float> values = tensor.values<float>();
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

TEST_F(TensorBoard, GetsTheFiguresOfEachLoggedStep) {
  succeed(lenet(5) + Words{"--log_every_n_steps=2"});
  EXPECT_THAT(scalars("total_loss"), ElementsAre(Key(1), Key(2), Key(4), Key(5)));
  for (const std::string& line : split_lines(read_file(folder / "run/metrics.jsonl"))) {
    const Json metrics = Json::parse(line);
    const int64_t step = metrics["step"];
    EXPECT_FLOAT_EQ(scalars("total_loss").at(step), metrics["loss"]);
    EXPECT_FLOAT_EQ(scalars("learning_rate").at(step), metrics["learning_rate"]);
    EXPECT_FLOAT_EQ(scalars("epoch").at(step), metrics["epoch"]);
    EXPECT_FLOAT_EQ(scalars("speed/sec_per_step").at(step), metrics["sec_per_step"]);
    EXPECT_FLOAT_EQ(scalars("speed/images_per_sec").at(step),
                    4 * scalars("global_step/sec").at(step));
  }
  // Step 4 is the one whose scalars cover the same steps as its line.
  const Json last = Json::parse(split_lines(read_file(folder / "run/metrics.jsonl")).back());
  EXPECT_FLOAT_EQ(scalars("speed/input_wait_share").at(4), last["input_wait_share"]);
  EXPECT_THAT(last["input_wait_share"].get<double>(),
              testing::AllOf(testing::Ge(0), testing::Le(1)));
}

TEST_F(TensorBoard, GetsHistogramsOfTheVariablesAndNotOfTheirSlots) {
  succeed(lenet(3));
  const auto by_step = histograms();
  ASSERT_THAT(by_step, ElementsAre(Key(1), Key(3)));
  EXPECT_EQ(by_step.at(3).size(), 8);
  const NamedTensors saved = checkpoint();
  for (const auto& [name, histogram] : by_step.at(3)) {
    EXPECT_EQ(histogram.count, saved.at(name).type().elements());
    EXPECT_EQ(histogram.max, std::ranges::max(saved.at(name).values<float>()));
  }
}

TEST_F(TensorBoard, FollowsTheTimerWhichZeroTurnsOff) {
  succeed(lenet(3) + Words{"--save_summaries_secs=1e-9"});
  EXPECT_THAT(histograms(), ElementsAre(Key(1), Key(2), Key(3)));
  succeed(lenet(3) + Words{"--save_summaries_secs=0", "--train_dir=quiet"});
  EXPECT_TRUE(read_events(folder / "quiet").empty());
}

TEST_F(TensorBoard, SplitsTheLossIntoSlimsParts) {
  succeed(lenet(0));
  double penalty = 0;
  for (const auto& [name, tensor] : checkpoint()) {
    if (name.ends_with("/weights")) penalty += 0.01 * sum_of_squares(tensor) / 2;
  }
  succeed(lenet(1) + Words{"--weight_decay=0.01"});
  const float cross_entropy = scalars("total_loss").at(1) - penalty;
  EXPECT_NEAR(scalars("Losses/regularization_loss").at(1), penalty, 1e-3);
  EXPECT_NEAR(scalars("Losses/clone_loss").at(1), cross_entropy, 1e-3);
  EXPECT_NEAR(scalars("losses/softmax_cross_entropy_loss/value").at(1), cross_entropy, 1e-3);
  EXPECT_TRUE(scalars("losses/aux_loss/value").empty());
}

TEST_F(TensorBoard, GetsTheFirstClonesOwnCrossEntropy) {
  const std::string tag = "losses/softmax_cross_entropy_loss/value";
  succeed(lenet(1));
  succeed(lenet(1) + Words{"--num_clones=2", "--train_dir=two"});
  EXPECT_NEAR(scalars(tag, "two").at(1), scalars(tag).at(1), 1e-5);
}

TEST_F(TensorBoard, SlowGetsTheLossOfTheAuxiliaryHead) {
  succeed(mobilenet(1) + Words{"--model_name=inception_v3", "--train_image_size=107"});
  const float auxiliary = scalars("losses/aux_loss/value").at(1);
  EXPECT_NEAR(auxiliary, 0.4 * std::log(5), 0.1);  // It starts near chance.
  EXPECT_NEAR(scalars("losses/softmax_cross_entropy_loss/value").at(1) + auxiliary,
              scalars("Losses/clone_loss").at(1), 1e-5);
}

TEST_F(TensorBoard, IsToldToForgetTheStepsThatAResumedRunRepeats) {
  succeed(lenet(2));
  succeed(lenet(3));
  std::vector<int64_t> starts;
  for (const ReadEvent& event : read_events(folder / "run")) {
    if (event.starts_session) starts.push_back(event.step);
  }
  EXPECT_THAT(starts, ElementsAre(1, 3));
}

TEST_F(TensorBoard, GetsTheScoresOfAnEvaluationAtTheCheckpointsStep) {
  succeed(lenet(2));
  const Json scores = Json::parse(
      succeed({"eval", "--checkpoint_path=run", "--eval_dir=run/eval", "--json"}).output);
  EXPECT_FLOAT_EQ(scalars("eval/Accuracy", "run/eval").at(2), scores["accuracy"]);
  EXPECT_FLOAT_EQ(scalars("eval/Recall_5", "run/eval").at(2), scores["recall_5"]);
  EXPECT_FLOAT_EQ(scalars("eval/Loss", "run/eval").at(2), scores["loss"]);

  const Outcome blocked = run({"eval", "--checkpoint_path=run", "--eval_dir=run/flags.txt"});
  EXPECT_EQ(blocked.status, 1);
  EXPECT_THAT(blocked.log, has_all("cannot make the folder", "run/flags.txt"));
}

}  // namespace
}  // namespace tic
