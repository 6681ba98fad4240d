// Every file in configs/ trains, with only its data and its sizes replaced.

#include <cmath>

#include "models/model_files/shipped_models.h"
#include "run/flags/recipes.h"
#include "tests/support/box_pictures.h"
#include "tests/support/program.h"

namespace tic {
namespace {

std::vector<std::string> recipe_names(bool slow) {
  std::vector<std::string> names;
  for (const Recipe& recipe : all_recipes()) {
    const bool is_slow =
        recipe.name.starts_with("imagenet") && !recipe.name.ends_with("mobilenet_v2");
    if (is_slow == slow) names.emplace_back(recipe.name);
  }
  return names;
}

class LargeRecipe : public ProgramTest, public testing::WithParamInterface<std::string> {
 protected:
  Words stand_ins(const std::string& recipe) const {
    const auto data = [](const std::string& name) {
      return "--dataset_dir=" + test_data("formats/" + name).string();
    };
    if (recipe == "cifar10") return {data("cifar10")};
    if (recipe == "imagenet_inception_v3") return {data("imagenet"), "--train_image_size=299"};
    // At 32 pixels the last batch norms would see two values each, and training would diverge.
    if (recipe.starts_with("imagenet")) return {data("imagenet"), "--train_image_size=64"};
    if (recipe.starts_with("fashion_mnist")) return {data("mnist")};
    if (recipe == "detect") {
      write_detection_run(folder, 0);
      return {"--dataset_dir=voc", "--checkpoint_path=", "--train_image_size=64"};
    }

    succeed({data("flowers"), "--model_name=resnet18", "--train_image_size=32", "--clone_on_cpu",
             "--max_number_of_steps=0", "--learning_rate_decay_type=fixed", "--train_dir=start"});
    return {data("flowers"), "--checkpoint_path=start"};
  }
};

TEST_P(LargeRecipe, RunsAFewSteps) {
  const std::string& recipe = GetParam();
  const Words small = {"--batch_size=2",        "--global_batch_size=4", "--max_number_of_steps=3",
                       "--log_every_n_steps=1", "--clone_on_cpu",        "--train_dir=run"};
  const std::string log = succeed(Words{"--recipe=" + recipe} + stand_ins(recipe) + small).log;
  EXPECT_THAT(log, has_all("global step 3:", "Finished training!"));
  if (recipe.starts_with("imagenet") || recipe == "finetune" || recipe == "detect") {
    EXPECT_THAT(log, has_all("validation at step 3:", "run/best"));
  }
}

INSTANTIATE_TEST_SUITE_P(Configs, LargeRecipe, testing::ValuesIn(recipe_names(/*slow=*/false)),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(SlowConfigs, LargeRecipe, testing::ValuesIn(recipe_names(/*slow=*/true)),
                         [](const auto& test) { return test.param; });

double number_in(const std::string& recipe, const std::string& flag) {
  const std::string text = read_file(source_file("configs/" + recipe + ".flags"));
  const std::string start = "\n--" + flag + "=";
  const size_t found = text.rfind(start);
  return found == std::string::npos ? NAN : std::stod(text.substr(found + start.size()));
}

// Slim's train_cifarnet_on_cifar10.sh counts in steps. The ImageNet recipes have their twins.
TEST(ShippedRecipes, TrainCifarNetAsLongAndAsFastAsSlim) {
  EXPECT_EQ(number_in("cifar10", "global_batch_size"), 128);
  EXPECT_NEAR(number_in("cifar10", "num_epochs") * 50'000 / 128, 100'000, 200);
  EXPECT_DOUBLE_EQ(number_in("cifar10", "learning_rate"), 0.1);
}

class RecipeBatch : public ProgramTest {
 protected:
  static Words start(const std::string& recipe) {
    return {"--recipe=" + recipe, "--dataset_dir=" + test_data("formats/imagenet").string(),
            "--model_name=lenet", "--train_image_size=8",
            "--clone_on_cpu",     "--learning_rate_decay_type=fixed",
            "--train_dir=run",    "--max_number_of_steps=0"};
  }
};

TEST_F(RecipeBatch, IsKeptOrTheRunStopsWithABatchAndARate) {
  const Words eight = start("imagenet_mobilenet_v1") + Words{"--num_clones=8"};
  const auto refused = run(eight);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.log, has_all("normalizes 64 examples", "one clone",
                                   "--global_batch_size=512 --learning_rate=0.36"));
  EXPECT_FALSE(fs::exists("run"));
  EXPECT_THAT(succeed(eight + Words{"--global_batch_size=512", "--learning_rate=0.36"}).log,
              testing::Not(has_all("batch norm sees only")));

  EXPECT_THAT(run({"--train_dir=run", "--num_clones=3"}).log,
              has_all("divides 8", "--global_batch_size=576 --learning_rate=0.405"));
  succeed({"--train_dir=run", "--num_clones=2"});
  succeed({"--train_dir=run", "--num_clones=16", "--batch_size=32"});
}

TEST_F(RecipeBatch, GrowsTheRateOfLambByTheRoot) {
  EXPECT_THAT(run(start("imagenet_resnet50_a1") + Words{"--num_clones=16"}).log,
              has_all("divides 4", "--global_batch_size=8192 --learning_rate=0.01."));
}

using RecipeFlags = RecipeBatch;

TEST_F(RecipeFlags, GiveWayToTheUsersWarmUp) {
  const Words a1 = start("imagenet_resnet50_a1") +
                   Words{"--nozero_init_residual", "--drop_path_rate=0", "--warmup_epochs=2"};
  EXPECT_THAT(run(a1 + Words{"--warmup_staircase=0.5"}).log, has_all("two warm-ups"));
  EXPECT_THAT(succeed(a1).log, has_all("warming up for 2 epochs"));
  EXPECT_THAT(succeed({"--train_dir=run", "--warmup_staircase=0.1,0.2,0.3"}).log,
              has_all("warming up for 3 epochs"));
}

TEST_F(RecipeFlags, SayWhatAnotherModelCannotTake) {
  EXPECT_THAT(run(start("imagenet_resnet50_a1") + Words{"--drop_path_rate=0"}).log,
              has_all("lenet has none", "--zero_init_residual=false"));
}

TEST_F(RecipeFlags, LargeOfFineTuningSuitTheFamilyAndGiveWayToTheUsers) {
  const Words small = {"--dataset_dir=" + test_data("formats/flowers").string(), "--clone_on_cpu",
                       "--train_image_size=32", "--max_number_of_steps=0", "--batch_size=2"};
  succeed(small + Words{"--model_name=vit_tiny", "--train_dir=start"});
  succeed(small + Words{"--recipe=finetune", "--checkpoint_path=start", "--train_dir=run",
                        "--learning_rate=0.25"});
  EXPECT_THAT(read_file(folder / "run/flags.txt"),
              has_all("\n--optimizer=adamw", "\n--layer_decay=0.75", "\n--learning_rate=0.25"));
  EXPECT_THAT(run(small + Words{"--recipe=finetune", "--model_name=lenet"}).log,
              has_all("knows none for lenet", "--checkpoint_path"));
  EXPECT_THAT(run({"benchmark", "--recipe=finetune", "--model_name=lenet"}).log,
              testing::HasSubstr("knows none for lenet"));
}

using ShippedModels = ProgramTest;

TEST_F(ShippedModels, AreTheFilesInConfigs) {
  ASSERT_FALSE(shipped_models().empty());
  for (const auto& [name, text] : shipped_models()) {
    EXPECT_EQ(text, read_file(source_file(fmt::format("configs/models/{}.yaml", name))));
    succeed({"inspect", fmt::format("--model_file=configs://{}.yaml", name)});
  }
  EXPECT_THAT(run({"inspect", "--model_file=configs://five.yaml"}).log, has_all("five_layers"));
}

}  // namespace
}  // namespace tic
