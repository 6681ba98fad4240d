#include <cmath>

#include "io/checkpoints/checkpoint.h"
#include "io/checkpoints/checkpoint_state.h"
#include "tests/support/mishaps.h"

namespace tic {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Divergence : public MishapTest {
 protected:
  std::string expect_status_three(const Words& words) const {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, 3) << outcome.log;
    return outcome.log;
  }

  void fill_in_checkpoint(const std::map<std::string, float>& values) const {
    const NamedTensors tensors = checkpoint();
    for (const auto& [name, value] : values) {
      std::ranges::fill(tensors.at(name).values<float>(), value);
    }
    write_checkpoint(find_checkpoint(folder / "run"), tensors);
  }
};

TEST_F(Divergence, OfTheLossNamesTheStepAndAVariable) {
  EXPECT_THAT(expect_status_three(lenet(50) + Words{"--optimizer=sgd", "--learning_rate=1e12"}),
              has_all("the loss is", "at step 2", "the first variable affected is LeNet/",
                      "Lower --learning_rate"));
  EXPECT_THAT(checkpoint_names(), IsEmpty());
}

TEST_F(Divergence, OfAWeightIsFoundAtItsOwnStep) {
  const Words words = lenet(50) + Words{"--optimizer=sgd", "--learning_rate=3e38",
                                        "--weight_decay=0", "--save_interval_steps=1"};
  EXPECT_THAT(expect_status_three(words), has_all("error: LeNet/", "is not finite at step 1"));
  EXPECT_THAT(checkpoint_names(), IsEmpty());
}

TEST_F(Divergence, OfAVariableThatTheLossDoesNotShow) {
  const Words words = tiny(50) + Words{"--optimizer=sgd", "--learning_rate=1e30",
                                       "--trainable_scopes=LeNet/fc4/biases"};
  EXPECT_THAT(expect_status_three(words), has_all("LeNet/fc4/biases has reached", "at step 1"));
}

// Tiny first weights keep the activations small, and the gradient grows on its way back to them.
TEST_F(Divergence, OfAGradientWhileTheLossIsFinite) {
  succeed(tiny(1));
  NamedTensors tensors = checkpoint();
  std::ranges::fill(tensors.at("LeNet/conv1/weights").values<float>(), 0);
  std::ranges::fill(tensors.at("LeNet/conv1/biases").values<float>(), 1e-30F);
  for (const char* layer : {"conv2", "fc3", "fc4"}) {
    std::ranges::fill(tensors.at(fmt::format("LeNet/{}/biases", layer)).values<float>(), 0);
    for (float& weight : tensors.at(fmt::format("LeNet/{}/weights", layer)).values<float>()) {
      weight *= 1e15F;
    }
  }
  write_checkpoint(folder / "run/model.ckpt-1", tensors);
  EXPECT_THAT(expect_status_three(tiny(50)),
              has_all("the gradient of LeNet/conv1/", "is not finite at step 2",
                      "The latest checkpoint is run/model.ckpt-1"));
  EXPECT_THAT(checkpoint_names(), ElementsAre("model.ckpt-1"));
  EXPECT_EQ(losses().size(), 1);
}

TEST_F(Divergence, OfASlotIsNeverSaved) {
  const Words adagrad = {"--optimizer=adagrad", "--learning_rate=0", "--weight_decay=1e22",
                         "--save_interval_steps=1"};
  EXPECT_THAT(expect_status_three(tiny(50) + adagrad), has_all("/Adagrad is not finite at step 1"));
  EXPECT_THAT(checkpoint_names(), IsEmpty());
}

TEST_F(Divergence, InTheStartingWeightsIsFoundBeforeAnythingIsWritten) {
  succeed(tiny(0));
  fill_in_checkpoint({{"LeNet/fc3/biases", -INFINITY}});
  EXPECT_THAT(expect_status_three(tiny(1) + Words{"--checkpoint_path=run", "--train_dir=tuned"}),
              has_all("LeNet/fc3/biases is not finite in the starting weights"));
  EXPECT_FALSE(fs::exists(folder / "tuned"));
}

TEST_F(Divergence, ThatAnotherProgramSavedIsPassedOver) {
  succeed(tiny(2) + Words{"--save_interval_steps=1"});
  fill_in_checkpoint({{"LeNet/fc3/weights", NAN}});
  EXPECT_THAT(succeed(tiny(3)).log, has_all("model.ckpt-2: LeNet/fc3/weights is not finite"));
  expect_as_unbroken(tiny(3));
}

}  // namespace
}  // namespace tic
