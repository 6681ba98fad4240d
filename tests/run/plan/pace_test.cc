// --global_batch_size, --num_epochs and --class_weights.

#include "base/text.h"
#include "run/plan/run_length.h"
#include "tasks/classification/class_weights.h"
#include "tests/support/matchers.h"
#include "tests/support/mishaps.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::FloatEq;

TEST(GlobalBatch, IsMetExactlyWithTheLargestBatchThatIsAllowed) {
  for (const int clones : {1, 2, 8}) {
    for (const int share : {1, 7, 32, 200, 256}) {
      TrainOptions options{.global_batch_size = clones * share};
      options.common.devices.clones = clones;
      divide_global_batch(options);
      EXPECT_EQ(options.global_batch(), clones * share);
      EXPECT_EQ(options.common.batch_size, share == 200 ? 25 : std::min(share, 32));
    }
  }
}

TEST(GlobalBatch, MustBeSharedEvenly) {
  TrainOptions options{.global_batch_size = 256};
  options.common.devices.clones = 3;
  EXPECT_THAT([&] { divide_global_batch(options); }, fails_with("3 clones", "Use 288"));
  options.common.batch_size = 128;
  EXPECT_THAT([&] { divide_global_batch(options); }, fails_with("Use 258"));
}

class Pacing : public MishapTest {
 protected:
  // 40 photos, none held out.
  Words on_photos(const Words& more) const {
    write_photos("photos", 20);
    return Words{"--dataset_dir=photos",  "--validation_fraction=0",
                 "--clone_on_cpu",        "--model_file=configs://five_layers.yaml",
                 "--train_image_size=12", "--train_dir=run",
                 "--batch_size=2",        "--optimizer=momentum",
                 "--learning_rate=0.001", "--log_every_n_steps=1"} +
           more;
  }

  Json last_metrics() const {
    return Json::parse(split_lines(read_file(folder / "run/metrics.jsonl")).back());
  }
};

TEST_F(Pacing, OneCloneThatAccumulatesFourBatchesFollowsFourClones) {
  const Words words = {"--model_file=configs://five_layers.yaml",
                       "--model_name=",
                       "--train_image_size=12",
                       "--batch_size=2",
                       "--global_batch_size=8",
                       "--optimizer=momentum",
                       "--learning_rate=0.001",
                       "--log_every_n_steps=1",
                       "--learning_rate_decay_type=cosine",
                       "--moving_average_decay=0.9"};
  EXPECT_THAT(succeed(lenet(4) + words).log, has_all("8 in total (1 x 2, in 4 micro-batches)"));
  succeed(lenet(4) + words + Words{"--num_clones=4", "--train_dir=clones"});
  expect_close(checkpoint(), checkpoint("clones"), 1e-4);
  EXPECT_THAT(losses(), testing::Pointwise(testing::DoubleNear(1e-5), losses("clones")));
}

TEST_F(Pacing, EpochsAreTruePassesWithEitherFlag) {
  const auto summary = [&](const Words& words) {
    fs::remove_all(folder / "run");
    return succeed(on_photos(words + Words{"--num_clones=2", "--max_number_of_steps=0"})).log;
  };
  EXPECT_THAT(summary({}), has_all("every 4 epochs (40 steps)"));
  EXPECT_THAT(summary({"--num_epochs=3"}), has_all("every 2 epochs (20 steps)"));
  EXPECT_THAT(summary({"--global_batch_size=8"}), has_all("every 2 epochs (10 steps)"));
}

TEST_F(Pacing, ARunKeepsItsLengthAndScheduleWhenResumedWithAnotherBatch) {
  const Words words = on_photos({"--num_epochs=1", "--learning_rate_decay_type=cosine"});
  succeed(words + Words{"--batch_size=4", "--max_number_of_steps=5"});
  succeed(words + Words{"--batch_size=20"});
  EXPECT_EQ(last_metrics()["step"], 6);
  EXPECT_EQ(last_metrics()["epoch"], 1);
  EXPECT_NEAR(last_metrics()["learning_rate"], 0.0005, 1e-9);
  EXPECT_THAT(succeed(words).log, has_all("Nothing to do", "Raise --num_epochs"));
}

TEST_F(Pacing, ClassWeightsAreBalancedListedOrNamed) {
  write_photos("photos", 6);
  for (int k = 0; k < 4; ++k) fs::remove(folder / fmt::format("photos/light/{}.png", k));
  const auto dataset =
      open_dataset({.directory = folder / "photos", .split = "train", .validation_fraction = 0});
  const auto weights = [&](const std::string& flag) { return class_weights_for(flag, *dataset); };
  // As scikit-learn has it: examples / (classes * the class's examples).
  EXPECT_THAT(weights("balanced"), ElementsAre(FloatEq(8.0F / 12), FloatEq(2)));
  EXPECT_THAT(weights("0.5, 3"), ElementsAre(0.5, 3));
  EXPECT_THAT(weights("light = 4"), ElementsAre(1, 4));
  EXPECT_THAT([&] { weights("1,2,3"); }, fails_with("3 numbers for 2 classes"));
  EXPECT_THAT([&] { weights("grey=2"); }, fails_with("grey=2", "dark, light"));
  EXPECT_THAT([&] { weights("1,-1"); }, fails_with("\"-1\""));
  EXPECT_THAT([&] { weights("0,0"); }, fails_with("all 0"));
}

}  // namespace
}  // namespace tic
