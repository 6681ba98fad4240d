// Every file in configs/ trains, with only its data and its sizes replaced.

#include <cmath>

#include "models/model_files/shipped_models.h"
#include "run/flags/recipes.h"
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
  if (recipe.starts_with("imagenet") || recipe == "finetune") {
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

// The recipes count in epochs and global batches. Their sources give steps, and batches and rates
// for each GPU.
TEST(ShippedRecipes, TrainAsLongAndAsFastAsTheirSources) {
  struct Source {
    std::string recipe;
    double examples, steps, batch, learning_rate;
  };
  constexpr double kImageNet = 1'281'167;
  const Source sources[] = {
      // Slim's train_cifarnet_on_cifar10.sh, and its nets/mobilenet/README.md for eight GPUs.
      {"cifar10", 50'000, 100'000, 128, 0.1},
      {"imagenet_mobilenet_v2", kImageNet, 700'000, 8 * 96, 8 * 0.045},
      // torchvision's reference: 90 epochs of 5,005 steps, on eight GPUs.
      {"imagenet_resnet50", kImageNet, 90 * 5'005, 8 * 32, 0.1},
      // arXiv 1512.00567: 100 epochs on 50 replicas. arXiv 2110.00476: 600 epochs on four GPUs.
      {"imagenet_inception_v3", kImageNet, 100 * 801, 50 * 32, 0.045},
      {"imagenet_resnet50_a1", kImageNet, 600 * 625, 4 * 512, 0.005}};
  for (const auto& [recipe, examples, steps, batch, learning_rate] : sources) {
    SCOPED_TRACE(recipe);
    EXPECT_EQ(number_in(recipe, "global_batch_size"), batch);
    EXPECT_NEAR(number_in(recipe, "num_epochs") * examples / batch, steps, 0.002 * steps);
    EXPECT_DOUBLE_EQ(number_in(recipe, "learning_rate"), learning_rate);
  }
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
