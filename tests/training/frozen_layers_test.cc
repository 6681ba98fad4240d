// Rates that fall towards the first layer, frozen statistics, and heads on cached features.

#include <cmath>

#include "tests/run/photo_run.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::HasSubstr;

double distance_between(const Tensor& a, const Tensor& b) {
  double squares = 0;
  for (size_t i = 0; const double value : a.values<float>()) {
    squares += std::pow(value - b.values<float>()[i++], 2);
  }
  return std::sqrt(squares);
}

using LayerDecay = ProgramTest;

// The powers are those of timm's param_groups_layer_decay.
TEST_F(LayerDecay, ShortensEachLayersStepAsTimmDoes) {
  const auto after = [&](const std::string& name, int steps, const Words& flags) {
    succeed(mobilenet(steps) + flags +
            Words{"--model_name=vit_tiny", "--train_image_size=32", "--optimizer=sgd",
                  "--learning_rate=1", "--weight_decay=0", "--train_dir=" + name});
    return checkpoint(name);
  };
  const NamedTensors start = after("start", 0, {});
  const NamedTensors plain = after("plain", 1, {});
  const NamedTensors decayed = after("decayed", 1, {"--layer_decay=0.75"});
  const std::pair<std::string, int> powers[] = {{"head/weights", 0},
                                                {"norm/gamma", 1},
                                                {"blocks/11/mlp/fc2/biases", 1},
                                                {"blocks/11/norm1/beta", 1},
                                                {"blocks/4/attn/qkv/weights", 8},
                                                {"blocks/0/attn/proj/weights", 12},
                                                {"cls_token", 13},
                                                {"pos_embed/patches", 13},
                                                {"patch_embed/proj/weights", 13}};
  for (const auto& [leaf, power] : powers) {
    const std::string name = "vit_tiny/" + leaf;
    const double share = distance_between(decayed.at(name), start.at(name)) /
                         distance_between(plain.at(name), start.at(name));
    EXPECT_NEAR(share / std::pow(0.75, power), 1, 1e-3) << name;
  }
}

class FrozenTrunk : public PhotoRunTest {
 protected:
  FrozenTrunk() {
    folder.write("tiny.yaml",
                 "{name: Tiny, image_size: 8, preprocessing: lenet, defaults: {batch_norm: {decay: "
                 "0.5}}, trunk: {layers: [{conv: {depth: 8, stride: 2}}, global_avg_pool]}, "
                 "heads: [{name: Class, layers: []}]}");
    add_two_classes("photos/train", 12);
    add_two_classes("photos/validation", 10);
    succeed(first_run(3) + Words{"--train_dir=base"});
  }

  static Words probing(int steps, const std::string& train_dir = "run") {
    return first_run(steps) + Words{"--checkpoint_path=base", "--cache_features",
                                    "--precision=fp32", "--train_dir=" + train_dir};
  }

  std::vector<float> values_in(const std::string& train_dir, const std::string& name) const {
    return floats_of(checkpoint(train_dir).at("Tiny/" + name));
  }

  const std::string mean = "Trunk/Conv/BatchNorm/moving_mean";
};

TEST_F(FrozenTrunk, KeepsItsStatisticsOnlyIfAsked) {
  const Words frozen =
      first_run(2) + Words{"--checkpoint_path=base", "--trainable_scopes=Tiny/Class"};
  succeed(frozen);
  EXPECT_NE(values_in("run", mean), values_in("base", mean));
  succeed(frozen + Words{"--train_dir=kept", "--keep_frozen_statistics"});
  EXPECT_EQ(values_in("kept", mean), values_in("base", mean));
  succeed(first_run(2) +
          Words{"--checkpoint_path=base", "--train_dir=all", "--keep_frozen_statistics"});
  EXPECT_NE(values_in("all", mean), values_in("base", mean));
}

TEST_F(FrozenTrunk, OnCachedFeaturesGivesAnOrdinaryRunWithTheScoreOfEval) {
  const Outcome probed = succeed(probing(20));
  EXPECT_THAT(last_line_of(probed), HasSubstr(claim_of_best()));
  const Json record = Json::parse(split_lines(read_file(folder / "run/validation.jsonl")).back());
  EXPECT_NEAR(record["loss"], eval("run").json["loss"], 1e-5);

  const NamedTensors after = checkpoint();
  for (const auto& [name, tensor] : checkpoint("base")) {
    if (!name.starts_with("Tiny/") || name.find("Adam") != std::string::npos) continue;
    EXPECT_EQ(floats_of(after.at(name)) != floats_of(tensor), name.starts_with("Tiny/Class"))
        << name;
  }
}

TEST_F(FrozenTrunk, OnCachedFeaturesLogsTheWeightDecayOfTheHeadAlone) {
  const auto first_loss = [&](const std::string& decay) -> double {
    succeed(probing(1, decay) + Words{"--weight_decay=" + decay, "--log_every_n_steps=1"});
    return Json::parse(read_file(folder / decay / "metrics.jsonl"))["loss"];
  };
  double squares = 0;
  for (const double weight : values_in("base", "Class/Logits/weights")) squares += weight * weight;
  EXPECT_NEAR(first_loss("2") - first_loss("0"), squares, 1e-4);
}

TEST_F(FrozenTrunk, ComputesOnlyTheFeaturesOfNewPicturesOrWeightsAndResumesExactly) {
  EXPECT_THAT(succeed(probing(8, "unbroken")).log, HasSubstr("0 from the cache, and 24 to"));
  succeed(probing(3));
  EXPECT_THAT(succeed(resume(8)).log, HasSubstr("24 from the cache, and 0 to"));
  EXPECT_EQ(checkpoint_bytes(), checkpoint_bytes("unbroken"));

  // Under the name of an old one.
  add_photos("other", 100, 1);
  folder.write(files_in("photos/train").front(), read_file(folder / files_in("other").front()));
  EXPECT_THAT(succeed(probing(1, "changed")).log, HasSubstr("23 from the cache, and 1 to"));

  succeed({"--train_dir=base", "--max_number_of_steps=4"});
  EXPECT_THAT(succeed(probing(1, "retrained")).log, HasSubstr("0 from the cache, and 24 to"));
}

TEST_F(FrozenTrunk, RefusesFlagsThatCachedFeaturesWouldIgnore) {
  for (const std::string flag : {"--random_erase_prob=0.5", "--trainable_scopes=Tiny"}) {
    const Outcome refused = run(probing(1) + Words{flag});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.log, HasSubstr("--cache_features=false"));
  }
}

}  // namespace
}  // namespace tic
