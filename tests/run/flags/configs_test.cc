// Every file in configs/ trains, with only its data and its sizes replaced.

#include "models/model_files/shipped_models.h"
#include "run/flags/recipes.h"
#include "tests/support/program.h"

namespace tic {
namespace {

std::vector<std::string> recipe_names() {
  std::vector<std::string> names;
  for (const Recipe& recipe : all_recipes()) names.emplace_back(recipe.name);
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
  EXPECT_THAT(read_file(source_file("configs/" + recipe + ".flags")),
              has_all("Source:", "Published:", "run it to the end"));
}

INSTANTIATE_TEST_SUITE_P(Configs, LargeRecipe, testing::ValuesIn(recipe_names()),
                         [](const auto& test) { return test.param; });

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
