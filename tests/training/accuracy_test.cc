// Whole training runs on real pictures. Each takes minutes.

#include <iostream>
#include <set>

#include "base/folders.h"
#include "base/random.h"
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

// With weights from the Hub, on the flowers without every fifth photo.
class SlowBackboneAccuracy : public SlowAccuracy {
 protected:
  struct Photo {
    std::string label;
    std::string name;
  };

  void SetUp() override {
    const auto photos = public_data("flowers/flower_photos");
    if (!photos) GTEST_SKIP() << kNoPublicData;
    hold_out_every_fifth(*photos);
    classes = list_folder(*photos).folders;
    const Outcome start = run({"inspect", "--checkpoint_path=hf://facebook/dinov2-small"});
    if (start.log.find("cannot download") != std::string::npos) GTEST_SKIP() << start.log;
  }

  std::vector<Photo> training_photos(const std::string& label) const {
    std::vector<Photo> photos;
    for (const std::string& name : list_folder(folder / "split/train" / label).files) {
      photos.push_back({label, name});
    }
    return photos;
  }

  static Photo take_one(std::vector<Photo>& photos, Random& random) {
    std::swap(photos[random.below(std::ssize(photos))], photos.back());
    Photo taken = photos.back();
    photos.pop_back();
    return taken;
  }

  void link(const Photo& photo, const fs::path& class_folder) const {
    make_folders(folder.path() / class_folder);
    fs::create_symlink(folder / "split/train" / photo.label / photo.name,
                       folder.path() / class_folder / photo.name);
  }

  std::vector<std::string> classes;
};

TEST_F(SlowBackboneAccuracy, TheLinearProbeReachesNinetySixPercent) {
  EXPECT_GE(accuracy_after({"--recipe=linear_probe", "--dataset_dir=split"}, "probe", 140), 0.96);
}

TEST_F(SlowBackboneAccuracy, FivePhotosOfEachClassReachNinetyTwoPercent) {
  constexpr int kDraws = 10;
  double sum = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const fs::path few = fmt::format("few_{}", draw);
    Random random(derive_key(draw, "photos"));
    for (const std::string& label : classes) {
      std::vector<Photo> photos = training_photos(label);
      for (int k = 0; k < 5; ++k) link(take_one(photos, random), few / "train" / label);
    }
    fs::create_directory_symlink(folder / "split/validation", folder.path() / few / "validation");
    sum += accuracy_after({"--recipe=linear_probe", "--dataset_dir=" + few.string()},
                          fmt::format("run_{}", draw), 140);
  }
  EXPECT_GE(sum / kDraws, 0.92);
}

TEST_F(SlowBackboneAccuracy, FineTuningAVitReachesNinetySixPercent) {
  const Words training = {"--recipe=finetune", "--model_name=vit_small", "--dataset_dir=split"};
  EXPECT_GE(accuracy_after(training, "vit", 140), 0.96);
}

TEST_F(SlowBackboneAccuracy, CrossValidationSuspectsTheLabelsThatWereChanged) {
  constexpr int kDraws = 3;
  constexpr size_t kChanged = 28;
  size_t found = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const fs::path noisy = fmt::format("noisy_{}", draw);
    Random random(derive_key(draw, "labels"));
    std::vector<Photo> photos;
    for (const std::string& label : classes) {
      std::ranges::copy(training_photos(label), std::back_inserter(photos));
    }
    std::set<fs::path> changed;
    while (changed.size() < kChanged) {
      const Photo photo = take_one(photos, random);
      std::vector<std::string> others = classes;
      std::erase(others, photo.label);
      link(photo, noisy / others[random.below(std::ssize(others))]);
      changed.insert(photo.name);
    }
    for (const Photo& photo : photos) link(photo, noisy / photo.label);

    const Json suspects = Json::parse(succeed({"cross_validate", "--recipe=linear_probe", "--json",
                                               "--dataset_dir=" + noisy.string()})
                                          .output)["suspects"];
    for (size_t k = 0; k < std::min(suspects.size(), 2 * kChanged); ++k) {
      found += changed.count(fs::path(suspects[k]["file"].get<std::string>()).filename());
    }
    std::cout << found << " found after draw " << draw << '\n';
  }
  EXPECT_GE(found, 26U * kDraws);
}

}  // namespace
}  // namespace tic
