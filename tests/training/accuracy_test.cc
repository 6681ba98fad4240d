// Whole training runs on real pictures. Each takes minutes.

#include <iostream>

#include "base/folders.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"

namespace tic {
namespace {

class SlowAccuracy : public ProgramTest {
 protected:
  double accuracy_after(const Words& training, const std::string& train_dir, int examples) const {
    succeed(training + Words{"--train_dir=" + train_dir});
    const Json result =
        Json::parse(succeed({"eval", "--json", "--checkpoint_path=" + train_dir}).output);
    EXPECT_EQ(result["examples"], examples);
    std::cout << train_dir << ": " << result["accuracy"] << '\n';
    return result["accuracy"];
  }

  void hold_out_every_fifth(const fs::path& photos) const {
    for (const std::string& name : list_folder(photos).folders) {
      for (int number = 1; const std::string& file : list_folder(photos / name).files) {
        const fs::path place =
            folder / "split" / (number++ % 5 == 0 ? "validation" : "train") / name;
        make_folders(place);
        fs::create_symlink(photos / name / file, place / file);
      }
    }
  }
};

TEST_F(SlowAccuracy, TheQuickstartReachesNinetyPercent) {
  EXPECT_GE(accuracy_after({"--recipe=fashion_mnist"}, "fashion_mnist", 10000), 0.9);
}

// Slim scores 20% here, which is chance, as its batch-norm statistics lag.
TEST_F(SlowAccuracy, AShortRunOnFlowersEvaluatesWell) {
  const auto photos = public_data("flowers/flower_photos");
  if (!photos) GTEST_SKIP() << kNoPublicData;
  hold_out_every_fifth(*photos);
  const Words training = {"--dataset_dir=split",   "--model_name=mobilenet_v1_025",
                          "--train_image_size=96", "--optimizer=adam",
                          "--opt_epsilon=1e-8",    "--learning_rate_decay_type=fixed",
                          "--learning_rate=0.003", "--max_number_of_steps=600"};
  double sum = 0;
  for (const std::string seed : {"0", "1", "2"}) {
    sum += accuracy_after(training + Words{"--seed=" + seed}, "flowers_" + seed, 140);
  }
  EXPECT_GE(sum / 3, 0.45);
}

// Slim scores 58.6% here.
TEST_F(SlowAccuracy, FineTuningAllLayersOnFlowersNeedsNoExclusion) {
  const auto photos = public_data("flowers/flower_photos");
  const auto weights = public_data("checkpoints/converted");
  if (!photos || !weights) GTEST_SKIP() << kNoPublicData;
  hold_out_every_fifth(*photos);
  const Words training = {"--dataset_dir=split",    "--checkpoint_path=" + weights->string(),
                          "--train_image_size=128", "--optimizer=adam",
                          "--opt_epsilon=1e-8",     "--learning_rate_decay_type=fixed",
                          "--learning_rate=0.0005", "--max_number_of_steps=300"};
  double sum = 0;
  for (const std::string seed : {"0", "1", "2"}) {
    sum += accuracy_after(training + Words{"--seed=" + seed}, "flowers_" + seed, 140);
  }
  EXPECT_GE(sum / 3, 0.78);
}

TEST_F(SlowAccuracy, TheFinetuneRecipeReachesNinetyPercentOnFlowers) {
  const auto photos = public_data("flowers/flower_photos");
  if (!photos) GTEST_SKIP() << kNoPublicData;
  const Words training = {"--recipe=finetune", "--dataset_dir=" + photos->string()};
  const Outcome start = run(training + Words{"--max_number_of_steps=0"});
  if (start.log.find("cannot download") != std::string::npos) GTEST_SKIP() << start.log;
  EXPECT_GE(accuracy_after(training, "flowers", 70), 0.9);
}

}  // namespace
}  // namespace tic
