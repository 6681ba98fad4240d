// Weights that timm saved must come back out as they went in.

#include "base/folders.h"
#include "tests/models/pretrained/made_weights.h"
#include "tests/support/program.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::HasSubstr;

class TimmExport : public ProgramTest {
 protected:
  static Words exporting(const std::string& checkpoint,
                         const std::string& file = "out/model.safetensors") {
    return {"export", "--checkpoint_path=" + checkpoint, "--output_file=" + file};
  }

  Json save(const std::string& name) {
    Json record = recorded_import(name);
    save_pretrained(folder, record, golden_state_dict(record));
    return record;
  }

  std::string predictions(const std::string& checkpoint) const {
    return succeed({"predict", "--checkpoint_path=" + checkpoint, "--clone_on_cpu", "--json",
                    "--logits", test_data("preprocessing/landscape_420.jpg")})
        .output;
  }

  void expect_refusal(const Words& words, int status, const std::string& message) const {
    const Outcome refused = run(words);
    EXPECT_EQ(refused.status, status);
    EXPECT_THAT(refused.log, HasSubstr(message));
  }
};

TEST_F(TimmExport, LargeGivesBackTimmsOwnTensorsAndSettings) {
  for (const char* name :
       {"timm_resnet18", "timm_mobilenetv3_small_100", "timm_tf_mobilenetv3_small_100",
        "timm_mobilenetv4_conv_small", "timm_efficientnet_b0", "timm_convnext_atto",
        "timm_vit_tiny_patch16_224"}) {
    SCOPED_TRACE(name);
    const Json record = save(name);
    succeed(exporting("saved"));

    NamedTensors expected = golden_state_dict(record);
    std::erase_if(expected, [](const auto& entry) { return entry.first.ends_with("_tracked"); });
    const CheckpointReader exported(folder / "out/model.safetensors");
    ASSERT_EQ(exported.types().size(), expected.size());
    for (const auto& [key, tensor] : expected) {
      ASSERT_EQ(exported.types().at(key), tensor.type()) << key;
      ASSERT_TRUE(floats_of(exported.read(key)) == floats_of(tensor)) << key;
    }

    const Json theirs = record["files"]["config.json"];
    const Json ours = Json::parse(read_file(folder / "out/config.json"));
    EXPECT_EQ(ours["architecture"], theirs["architecture"]);
    EXPECT_EQ(ours["num_classes"], theirs["num_classes"]);
    for (const char* key : {"input_size", "interpolation", "crop_mode", "crop_pct", "mean", "std",
                            "first_conv", "classifier"}) {
      EXPECT_EQ(ours["pretrained_cfg"][key], theirs["pretrained_cfg"][key]) << key;
    }
  }
}

TEST_F(TimmExport, OfAFineTunedRunHasItsAveragesClassesAndInput) {
  save("timm_mobilenetv3_small_100");
  write_photos("photos", 2);
  succeed({"--checkpoint_path=saved", "--dataset_dir=photos", "--train_dir=run", "--clone_on_cpu",
           "--batch_size=4", "--max_number_of_steps=2", "--moving_average_decay=0.5",
           "--train_image_size=40x48", "--crop_mode=squash"});
  succeed(exporting("run"));
  EXPECT_EQ(predictions("out"), predictions("run"));
  expect_refusal(exporting("run", "run/model.safetensors"), 1, "run/timm/model.safetensors");
}

TEST_F(TimmExport, KnowsThePicturesThatItsRunWasTrainedOn) {
  save("timm_mobilenetv3_small_100");
  write_photos("photos", 2);
  const Words training = {"--dataset_dir=photos", "--clone_on_cpu", "--batch_size=2",
                          "--max_number_of_steps=1", "--train_image_size=32"};
  succeed(training + Words{"--checkpoint_path=saved", "--train_dir=run"});
  succeed(exporting("run"));
  const Words validating =
      Words{"cross_validate", "--folds=2", "--checkpoint_path=out", "--train_dir=folds"} + training;
  expect_refusal(validating, 1, "its score would be too high");
  const Words scoring = {"eval", "--checkpoint_path=out", "--dataset_dir=photos", "--clone_on_cpu"};
  EXPECT_THAT(succeed(scoring).log, HasSubstr("Scoring 2 of 4 pictures. The run has trained on"));

  succeed(exporting("saved"));
  succeed(validating);
}

TEST_F(TimmExport, RefusesWhatTimmWouldComputeOtherwise) {
  save("transformers_mobilenet_v1_025");
  expect_refusal(exporting("saved"), 1, "no network that computes what mobilenet_v1_025 does");
  fs::remove_all(folder / "saved");
  save("timm_tf_mobilenetv3_small_100");
  expect_refusal(exporting("saved") + Words{"--preprocessing_name=inception"}, 1,
                 "--preprocessing_name=timm_tf_bilinear");
  expect_refusal(exporting("saved") + Words{"--crop_mode=center_floor"}, 1, "--crop_mode=center,");
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(TimmExport, ReplacesNobodyElsesFiles) {
  save("timm_mobilenetv3_small_100");
  expect_refusal(exporting("saved", "saved/model.safetensors"), 1, "Choose another folder");
  expect_refusal(exporting("saved", "net.safetensors"), 2, "net/model.safetensors");
  folder.write("out/config.json", R"({"mine": true})");
  expect_refusal(exporting("saved"), 1, "config.json");
  EXPECT_EQ(read_file(folder / "out/config.json"), R"({"mine": true})");
}

}  // namespace
}  // namespace tic
