#include "io/checkpoints/checkpoint.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::HasSubstr;

const std::string kFirstWeights = "MobilenetV1/Conv2d_0/weights";
const std::string kLogitsBias = "MobilenetV1/Logits/Conv2d_1c_1x1/biases";

// From a checkpoint that TensorFlow wrote, with 10 classes, onto the 5 of flowers.
class FineTuning : public ProgramTest {
 protected:
  Words from_slims(int steps) const {
    return mobilenet(steps) + Words{"--checkpoint_path=" + slims.prefix().string()};
  }

  const CheckpointReader slims{test_data("formats/mobilenet_v1_025_v2/model.ckpt")};
  const Words new_logits = {"--checkpoint_exclude_scopes=MobilenetV1/Logits"};
};

TEST_F(FineTuning, StartsTheAveragesFromTheRestoredWeights) {
  const Outcome outcome =
      succeed(from_slims(0) + new_logits + Words{"--moving_average_decay=0.99"});
  EXPECT_THAT(outcome.log,
              has_all("Fine-tuning from", "Restored 135 of the model's 137 variables"));
  const NamedTensors saved = checkpoint();
  for (const std::string& name : {kFirstWeights, kFirstWeights + "/ExponentialMovingAverage"}) {
    EXPECT_EQ(floats_of(saved.at(name)), floats_of(slims.read(kFirstWeights)));
  }
  EXPECT_EQ(floats_of(saved.at(kLogitsBias)), std::vector<float>(5));
  EXPECT_EQ(saved.at("global_step").values<int64_t>()[0], 0);
}

TEST_F(FineTuning, AHeadForOtherClassesStartsAfresh) {
  EXPECT_THAT(succeed(from_slims(0)).log,
              has_all("has 10 classes and the dataset 5",
                      "afresh: MobilenetV1/Logits/Conv2d_1c_1x1", "Restored 135 of"));
  EXPECT_EQ(floats_of(checkpoint().at(kLogitsBias)), std::vector<float>(5));
}

TEST_F(FineTuning, AnyOtherWrongShapeComesWithTheFlagThatCuresIt) {
  NamedTensors tensors;
  for (const auto& [name, type] : slims.types()) tensors[name] = slims.read(name);
  tensors["MobilenetV1/Conv2d_1_pointwise/weights"] = Tensor::zeros(floats({1, 1, 8, 24}));
  write_checkpoint(folder / "odd", tensors);
  const Words words = mobilenet(0) + Words{"--checkpoint_path=odd", "--ignore_missing_vars"};
  const std::string cure = "--checkpoint_exclude_scopes=MobilenetV1/Conv2d_1_pointwise";

  const Outcome outcome = run(words);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log,
              has_all("[1, 1, 8, 24] in the checkpoint, but float32 [1, 1, 8, 16]", cure + "\n"));
  EXPECT_FALSE(fs::exists(folder / "run"));
  EXPECT_THAT(succeed(words + Words{cure}).log, HasSubstr("Restored 130 of"));
}

TEST_F(FineTuning, NamesTheLabelsOffsetThatKeepsAnImageNetHead) {
  const Words on_imagenet =
      mobilenet(0) + Words{"--dataset_dir=" + test_data("formats/imagenet").string()};
  succeed(on_imagenet + Words{"--labels_offset=1", "--train_dir=thousand"});
  EXPECT_THAT(succeed(on_imagenet + Words{"--checkpoint_path=thousand"}).log,
              HasSubstr("--labels_offset=1 keeps the checkpoint's head"));
}

TEST_F(FineTuning, ResumesWithMoreTrainableScopes) {
  succeed(from_slims(1) + Words{"--trainable_scopes=MobilenetV1/Logits"});
  EXPECT_FALSE(checkpoint().contains(kFirstWeights + "/RMSProp"));
  EXPECT_THAT(succeed(from_slims(2)).log, HasSubstr("They start afresh"));
  EXPECT_TRUE(checkpoint().contains(kFirstWeights + "/RMSProp"));
}

TEST_F(FineTuning, GrayWeightsAndAnotherWidthGetTheirOwnCures) {
  succeed(mobilenet(0) + Words{"--use_grayscale", "--train_dir=gray"});
  const Outcome gray = run(mobilenet(0) + Words{"--checkpoint_path=gray"});
  const Outcome wider = run(from_slims(0) + Words{"--model_name=mobilenet_v1_050"});
  EXPECT_THAT(gray.log, HasSubstr("add --use_grayscale"));
  EXPECT_THAT(wider.log, HasSubstr("The checkpoint is of --model_name=mobilenet_v1_025"));
  EXPECT_THAT(gray.log + wider.log, testing::Not(HasSubstr("--checkpoint_exclude_scopes")));
}

TEST_F(FineTuning, WarnsIfThereIsNoCheckpointToExcludeFrom) {
  EXPECT_THAT(succeed(mobilenet(0) + new_logits).log, HasSubstr("all weights are random"));
}

TEST_F(FineTuning, AMissingVariableIsFatalUnlessIgnored) {
  write_checkpoint(folder / "partial", {{kFirstWeights, slims.read(kFirstWeights)}});
  const Words words = mobilenet(0) + Words{"--checkpoint_path=partial"};
  EXPECT_THAT(run(words).log, has_all("error:", "BatchNorm/gamma is not in the checkpoint"));
  EXPECT_THAT(succeed(words + Words{"--ignore_missing_vars"}).log, HasSubstr("Restored 1 of"));
}

TEST_F(FineTuning, AnotherModelsCheckpointIsRefusedEvenIfMissingVariablesAreIgnored) {
  const Outcome outcome = run(from_slims(1) + Words{"--model_name=lenet", "--ignore_missing_vars"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("none of this model's variables", "--model_name"));
}

TEST_F(FineTuning, ExcludedScopesArePlainPrefixes) {
  succeed(from_slims(0) +
          Words{"--checkpoint_exclude_scopes=MobilenetV1/Logits, MobilenetV1/Conv2d_1"});
  const std::string tenth = "MobilenetV1/Conv2d_10_pointwise/weights";
  const std::string ninth = "MobilenetV1/Conv2d_9_pointwise/weights";
  EXPECT_NE(floats_of(checkpoint().at(tenth)), floats_of(slims.read(tenth)));
  EXPECT_EQ(floats_of(checkpoint().at(ninth)), floats_of(slims.read(ninth)));
}

TEST_F(FineTuning, ScopesMayNameAnAbsentAuxiliaryHeadOrWhatOnlyTheCheckpointHas) {
  const std::string heads = "MobilenetV1/Logits,MobilenetV1/AuxLogits";
  const Words scopes = {"--trainable_scopes=" + heads,
                        "--checkpoint_exclude_scopes=global_step," + heads};
  EXPECT_THAT(succeed(from_slims(0) + scopes).log, HasSubstr("Restored 135 of"));
}

TEST_F(FineTuning, ExcludingEverythingIsRefused) {
  const Outcome outcome = run(from_slims(1) + Words{"--checkpoint_exclude_scopes=MobilenetV1"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.log, HasSubstr("nothing would be restored"));
}

TEST_F(FineTuning, AMistypedScopeIsRefused) {
  for (const std::string flag : {"--trainable_scopes", "--checkpoint_exclude_scopes"}) {
    const Outcome outcome =
        run(from_slims(1) + Words{flag + "=MobilenetV1/Logits,MobileNetV1/Conv2d_0"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.log, has_all(flag, "Did you mean MobilenetV1/Conv2d_0?"));
  }
  EXPECT_THAT(run(from_slims(1) + Words{"--trainable_scopes=logits"}).log,
              HasSubstr("Did you mean MobilenetV1/Logits?"));
}

TEST_F(FineTuning, InTheFolderOfTheWeightsChangesNothingAboutThem) {
  fs::copy(slims.prefix().parent_path(), folder / "run");
  fs::remove(folder / "run/checkpoint");
  write_photos("photos", 1);
  const std::string labels = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n";
  folder.write("run/labels.txt", labels);
  const Words predict = {"predict",        "--checkpoint_path=run/model.ckpt",
                         "--clone_on_cpu", "--json",
                         "--logits",       "photos/dark"};
  const auto logits = [&] { return Json::parse(succeed(predict).output).at("logits"); };
  const Json before = logits();
  succeed(mobilenet(1) + Words{"--checkpoint_path=run/model.ckpt"});
  EXPECT_EQ(read_file(folder / "run/labels.original.txt"), labels);
  EXPECT_EQ(logits(), before);

  folder.write("run/flags.txt", "--another_programs_flag=3\n");
  EXPECT_EQ(logits(), before);
}

TEST_F(FineTuning, AnotherImageSizeIsNamedAsTheCause) {
  succeed(lenet(0));
  EXPECT_THAT(
      run(lenet(0) + Words{"--train_dir=new", "--checkpoint_path=run", "--train_image_size=32"})
          .log,
      has_all("LeNet/fc3/weights", "the --train_image_size that it was trained at"));
}

TEST_F(FineTuning, AHeadIsKeptOnlyForTheSameClasses) {
  const std::string head = "MobilenetV1/Logits/Conv2d_1c_1x1/weights";
  succeed(mobilenet(1));
  const auto keeps_head = [&](const std::string& names) {
    folder.write("run/labels.txt", names);
    fs::remove_all(folder / "new");
    succeed(mobilenet(0) + Words{"--train_dir=new", "--checkpoint_path=run"});
    return std::ranges::equal(checkpoint("new").at(head).values<float>(),
                              checkpoint().at(head).values<float>());
  };
  EXPECT_TRUE(keeps_head("Daisy\ndandelion\nroses\nsunflowers\ntulips\n"));
  EXPECT_TRUE(keeps_head("1\n2\n3\n4\n5\n"));
  EXPECT_FALSE(keeps_head("aster\ndaisy\ndandelion\nroses\nsunflowers\n"));
  EXPECT_FALSE(keeps_head("dandelion\ndaisy\nroses\nsunflowers\ntulips\n"));
}

// Adam's first step moves each weight by the rate.
TEST_F(FineTuning, LayersThatJoinAResumedAdamRunMoveAtItsRate) {
  const Words adam = {"--optimizer=adam", "--opt_epsilon=1e-8", "--learning_rate=0.001",
                      "--learning_rate_decay_type=fixed"};
  succeed(mobilenet(3) + adam + Words{"--trainable_scopes=MobilenetV1/Logits"});
  const std::vector<float> before = floats_of(checkpoint().at(kFirstWeights));
  succeed(mobilenet(4) + adam);
  const std::vector<float> after = floats_of(checkpoint().at(kFirstWeights));
  for (size_t i = 0; i < before.size(); ++i)
    EXPECT_NEAR(std::abs(after[i] - before[i]), 0.001, 1e-5);
}

TEST_F(FineTuning, TheRunsOwnCheckpointWins) {
  succeed(mobilenet(1));
  EXPECT_THAT(succeed(from_slims(2)).log, has_all("Ignoring --checkpoint_path", "model.ckpt-1"));
}

}  // namespace
}  // namespace tic
