// Other people's weights, from --checkpoint_path to logits.

#include <algorithm>
#include <cmath>

#include "base/folders.h"
#include "base/text.h"
#include "tests/models/pretrained/made_weights.h"
#include "tests/run/plan/logits.h"
#include "tests/support/program.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::HasSubstr;

fs::path picture_of(const Json& record) {
  return test_data("preprocessing/" + record["picture"].get<std::string>());
}

// Only the first logits are recorded. Rounding in float32 grows with the largest.
void expect_logits(const std::vector<float>& actual, const std::vector<float>& expected) {
  const float largest = std::abs(std::ranges::max(expected, {}, [](float x) { return x * x; }));
  ASSERT_GE(actual.size(), expected.size());
  expect_close(std::span(actual).first(expected.size()), expected, {.absolute = 1e-4 * largest});
}

class Imported : public testing::TestWithParam<const char*> {};

TEST_P(Imported, GivesTheLogitsOfItsLibrary) {
  const TempFolder folder;
  const Json record = recorded_import(GetParam());
  const fs::path saved = save_pretrained(folder, record, golden_state_dict(record));
  expect_logits(logits_of(saved, {picture_of(record)}).front(), record["logits"]);
}

INSTANTIATE_TEST_SUITE_P(Small, Imported,
                         testing::Values("transformers_mobilenet_v1_025",
                                         "timm_tf_mobilenetv3_small_100",
                                         "timm_mobilenetv3_small_100",
                                         "timm_mobilenetv4_conv_small", "timm_efficientnet_b0",
                                         "timm_convnext_atto", "transformers_convnext_atto",
                                         "timm_vit_tiny_patch16_224", "transformers_vit_tiny"));
INSTANTIATE_TEST_SUITE_P(SlowLarge, Imported,
                         testing::Values("timm_resnet18", "timm_inception_v3",
                                         "timm_mobilenetv4_conv_medium",
                                         "timm_tf_mobilenetv3_large_100",
                                         "timm_tf_mobilenetv3_small_minimal_100",
                                         "transformers_mobilenet_v2", "timm_tf_efficientnet_b0",
                                         "timm_vit_small_patch14_dinov2"));

class SlowPublished : public testing::TestWithParam<const char*> {};

TEST_P(SlowPublished, GivesTheLogitsOfItsLibrary) {
  const Json record = recorded_import("published");
  try {
    const auto logits = logits_of(fmt::format("hf://{}", GetParam()), {picture_of(record)});
    expect_logits(logits.front(), record["logits"][GetParam()]);
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("cannot download")) throw;
    GTEST_SKIP() << error.what();
  }
}

INSTANTIATE_TEST_SUITE_P(
    OnTheHub, SlowPublished,
    testing::Values("timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k", "microsoft/resnet-50",
                    "timm/mobilenetv3_small_100.lamb_in1k",
                    "timm/mobilenetv4_conv_small.e2400_r224_in1k", "timm/efficientnet_b0.ra_in1k",
                    "timm/tf_efficientnetv2_s.in21k_ft_in1k", "timm/convnext_tiny.fb_in1k",
                    "timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
                    "google/vit-base-patch16-224"));

class Embeddings : public ProgramTest {
 protected:
  static Words predicting(const std::string& checkpoint, const Json& record) {
    return {"predict",        "--checkpoint_path=" + checkpoint,
            "--clone_on_cpu", "--json",
            "--embeddings",   picture_of(record)};
  }
};

// Its positions are stored for a larger picture, and it has no head.
TEST_F(Embeddings, LargeOfDinov2AreTransformersClassToken) {
  const Json record = recorded_import("transformers_dinov2_small");
  save_pretrained(folder, record, golden_state_dict(record));
  folder.write("saved/README.md", "---\nlicense: cc-by-nc-4.0\n---\n");
  const Outcome outcome = succeed(predicting("saved", record));
  const Json prediction = Json::parse(outcome.output);
  EXPECT_EQ(prediction["embedding"].size(), 384);
  expect_logits(prediction["embedding"], record["logits"]);
  EXPECT_THAT(outcome.log, has_all("Recognised dinov2_small", "cc-by-nc-4.0"));
}

TEST_F(Embeddings, SlowOfThePublishedDinov2AreTransformersAtTwoSizes) {
  const Json record = recorded_import("published");
  for (const auto& size : record["dinov2_embeddings"].items()) {
    const Outcome outcome = run(predicting("hf://facebook/dinov2-small", record) +
                                Words{"--eval_image_size=" + size.key()});
    if (outcome.log.find("cannot download") != std::string::npos) GTEST_SKIP() << outcome.log;
    expect_logits(Json::parse(outcome.output)["embedding"], size.value());
  }
}

TEST_F(Embeddings, AreWhatTheHeadTakes) {
  const Json record = recorded_import("timm_efficientnet_b0");
  const NamedTensors state_dict = golden_state_dict(record);
  save_pretrained(folder, record, state_dict);
  const Json prediction = Json::parse(succeed(predicting("saved", record)).output);
  const std::vector<float> embedding = prediction["embedding"];
  ASSERT_EQ(embedding.size(), 1280);
  std::vector<float> logits = floats_of(state_dict.at("classifier.bias"));
  for (size_t k = 0; const float weight : state_dict.at("classifier.weight").values<float>()) {
    logits[k / embedding.size()] += weight * embedding[k % embedding.size()];
    ++k;
  }
  expect_logits(logits, record["logits"]);
}

// These two tolerances are half of the last recorded digit, and 1e-4 for float32.
TEST(FromSlim, TheConvertedMobileNetGetsTwelveOfSixteenPhotos) {
  const auto photos = public_data("imagenet/photos");
  if (!photos) GTEST_SKIP() << kNoPublicData;
  const Json expected = Json::parse(read_file(*public_data("expected.json")));
  std::vector<fs::path> files;
  for (const std::string& name : list_folder(*photos).files) files.push_back(*photos / name);
  const auto logits = logits_of(*public_data("checkpoints/converted"), files);

  int right = 0;
  for (size_t k = 0; k < files.size(); ++k) {
    const Json& slim =
        expected["imagenet/photos/" + files[k].filename().string()]["mobilenet_v1_025_128"];
    std::vector<float> of_top5;
    for (const int id : slim["top5"]) of_top5.push_back(logits[k][id]);
    expect_close(of_top5, slim["top5_logits"].get<std::vector<float>>(), {.absolute = 6e-4});
    if (std::ranges::max_element(logits[k]) - logits[k].begin() == slim["true_index"]) ++right;
  }
  EXPECT_EQ(right, 12);
}

TEST(FromSlim, ThePersonDetectorGivesSlimsLogitsPlainAndAveraged) {
  const std::string index = "checkpoints/slim_person_detection/model.ckpt-963849.index";
  if (!public_data(index)) GTEST_SKIP() << kNoPublicData;
  const Json expected = Json::parse(read_file(*public_data("expected.json")));
  for (const auto& picture : expected[index]["logits_96_grayscale"].items()) {
    for (const std::string kind : {"plain", "averaged"}) {
      const auto logits = logits_of(*public_data(index), {*public_data(picture.key())},
                                    {.image_size = 96}, kind == "averaged");
      expect_close(logits.front(), picture.value()[kind].get<std::vector<float>>(),
                   {.absolute = 1.5e-4});
    }
  }
}

class Checkpoints : public ProgramTest {
 protected:
  static Words on(const std::string& dataset, int steps) {
    return {"--dataset_dir=" + test_data("formats/" + dataset).string(), "--train_dir=run",
            "--clone_on_cpu", "--batch_size=4", fmt::format("--max_number_of_steps={}", steps)};
  }

  const Json record = recorded_import("transformers_mobilenet_v1_025");
  const std::string its_input = "63 x 63 x 3, timm_tf_bilinear preprocessing";
};

TEST_F(Checkpoints, ImportedPreprocessingLastsThroughResumingEvaluatingAndFineTuningAgain) {
  save_pretrained(folder, record, golden_state_dict(record));
  EXPECT_THAT(succeed(on("flowers", 1) + Words{"--checkpoint_path=saved"}).log,
              has_all("Recognised mobilenet_v1_025", its_input, "Restored 135 of"));
  fs::remove_all(folder / "saved");

  EXPECT_THAT(succeed({"--flagfile=run/flags.txt", "--max_number_of_steps=2"}).log,
              has_all(its_input, "Restored all of the model's 137"));
  EXPECT_THAT(succeed({"eval", "--checkpoint_path=run"}).log,
              HasSubstr("mobilenet_v1_025 at 63 px, timm_tf_bilinear preprocessing"));
  EXPECT_THAT(succeed(on("flowers", 0) + Words{"--checkpoint_path=run", "--train_dir=next"}).log,
              HasSubstr(its_input));
}

TEST_F(Checkpoints, FlagsWinOverWhatTheWeightsBring) {
  save_pretrained(folder, record, golden_state_dict(record));
  const Words flags = {"--checkpoint_path=saved", "--train_image_size=32",
                       "--preprocessing_name=resize"};
  EXPECT_THAT(succeed(on("flowers", 0) + flags).log, HasSubstr("32 x 32 x 3, resize"));
}

// The same picture and weights give the same logits only through the same preprocessing.
class OwnPreprocessing : public Checkpoints {
 protected:
  OwnPreprocessing() {
    Json own = record;
    own["files"]["preprocessor_config.json"].update(Json::parse(R"({"resample": 1,
        "image_mean": [0.35, 0.38, 0.41], "image_std": 0.07, "size": {"height": 80, "width": 80}})"));
    save_pretrained(folder, own, golden_state_dict(record));
    // Ten classes, so that the head is kept.
    for (int k = 0; k < 10; ++k) {
      const std::string bytes = read_file(picture_of(record));
      folder.write(fmt::format("set/train/LABEL_{}/a.jpg", k), bytes + std::string(k, '\0'));
    }
  }

  Json logits(const std::string& checkpoint, const Words& flags = {}) const {
    const Words predict = {"predict",        "--checkpoint_path=" + checkpoint,
                           "--clone_on_cpu", "--json",
                           "--logits",       picture_of(record)};
    return Json::parse(succeed(predict + flags).output)["logits"];
  }

  static Words training(const std::string& train_dir, int steps) {
    return {"--dataset_dir=set",     "--train_dir=" + train_dir,
            "--clone_on_cpu",        "--batch_size=4",
            "--learning_rate=0.001", fmt::format("--max_number_of_steps={}", steps)};
  }

  const Words spelled_out = {"--preprocessing_name=timm",   "--interpolation=lanczos",
                             "--crop_mode=squash_floor",    "--crop_fraction=0.7875",
                             "--image_mean=0.35,0.38,0.41", "--image_std=0.07"};
};

TEST_F(OwnPreprocessing, HoldsThroughFineTuningResumingAndMovingTheRun) {
  const Json expected = logits("saved", spelled_out);
  EXPECT_EQ(logits("saved"), expected);
  succeed(training("unbroken", 2) + Words{"--checkpoint_path=saved"} + spelled_out);
  succeed(training("run", 0) + Words{"--checkpoint_path=saved"});
  fs::remove_all(folder / "saved");
  EXPECT_EQ(logits("run"), expected);
  succeed(training("next", 0) + Words{"--checkpoint_path=run"});
  EXPECT_EQ(logits("next"), expected);

  succeed(training("run", 1));
  succeed(training("run", 2) +
          Words{"--preprocessing_name=torchvision"});  // The name that it logs.
  fs::rename(folder / "run", folder / "moved");
  EXPECT_EQ(logits("moved"), logits("unbroken"));
  const Words eval = {"eval", "--dataset_split_name=train", "--clone_on_cpu", "--json"};
  EXPECT_EQ(succeed(eval + Words{"--checkpoint_path=moved"}).output,
            succeed(eval + Words{"--checkpoint_path=unbroken"}).output);
}

TEST_F(OwnPreprocessing, GivesWayToAPreprocessingThatIsNamed) {
  const Words named = {"--preprocessing_name=timm_tf_bilinear"};
  EXPECT_THAT(succeed(training("run", 0) + Words{"--checkpoint_path=saved"} + named).log,
              testing::ContainsRegex("replaces the checkpoint's own[^\n]* --crop_mode=[^\n]* "
                                     "--image_mean=0.35,0.38,0.41"));
  const Json replaced = logits("saved", named);
  save_pretrained(folder, record, golden_state_dict(record));
  EXPECT_EQ(replaced, logits("saved", {"--crop_mode=center"}));
  EXPECT_EQ(logits("run"), replaced);
}

TEST_F(OwnPreprocessing, IsNotTakenUpByARunThatRecordedOnlyAName) {
  succeed(training("run", 0) + Words{"--checkpoint_path=saved"});
  std::vector<std::string> lines = split_lines(read_file(folder / "run/flags.txt"));
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with("# --image_") || line.starts_with("# --crop_") ||
           line.starts_with("# --interpolation");
  });
  folder.write("run/flags.txt", join(lines, "\n"));
  succeed(training("run", 0) + Words{"--checkpoint_path=saved"});
  EXPECT_EQ(logits("run"), logits("saved", {"--preprocessing_name=torchvision"}));
}

TEST_F(Checkpoints, AnInputThatCannotBeRepeatedIsOnlyForFineTuningUnlessOneIsNamed) {
  Json unresized = record;
  unresized["files"]["preprocessor_config.json"]["do_resize"] = false;
  save_pretrained(folder, unresized, golden_state_dict(record));
  write_photos("photos", 1);
  const Words predict = {"predict", "--checkpoint_path=saved", "--clone_on_cpu", "photos/dark"};
  const Outcome refused = run(predict);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.log, has_all("do_resize", "--preprocessing_name=timm_tf_bilinear"));
  succeed(predict + Words{"--preprocessing_name=timm_tf_bilinear"});
  EXPECT_THAT(succeed(on("flowers", 0) + Words{"--checkpoint_path=saved"}).log,
              has_all("do_resize", its_input));
}

TEST_F(Checkpoints, WeightsWithNoProcessorAreNotScoredWithAGuessedOne) {
  fs::remove(save_pretrained(folder, record, golden_state_dict(record)) /
             "preprocessor_config.json");
  const Words predict = {"predict", "--checkpoint_path=saved", picture_of(record)};
  const Outcome refused = run(predict);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.log,
              has_all("has no preprocessor_config.json", "--preprocessing_name=inception"));
  succeed(predict + Words{"--preprocessing_name=inception"});
  succeed(on("flowers", 0) + Words{"--checkpoint_path=saved"});
}

TEST_F(Checkpoints, ARegressionHeadGivesNoProbabilitiesButItsNetworkCanBeFineTuned) {
  Json regression = record;
  regression["files"]["config.json"]["problem_type"] = "regression";
  save_pretrained(folder, regression, golden_state_dict(record));
  const Outcome refused = run({"predict", "--checkpoint_path=saved", picture_of(record)});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.log, has_all("was trained for regression", "problem_type"));
  succeed(on("flowers", 0) + Words{"--checkpoint_path=saved"});
}

TEST_F(Checkpoints, AWrappersOwnLayersAreLeftOutOnlyForFineTuning) {
  NamedTensors wrapped = {{"head.weight", Tensor::zeros(floats({2, 10}))}};
  for (const auto& [name, tensor] : golden_state_dict(record)) wrapped["backbone." + name] = tensor;
  save_pretrained(folder, record, wrapped);
  const Outcome refused = run({"predict", "--checkpoint_path=saved", picture_of(record)});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.log, HasSubstr("outside the prefix of its network: head.weight"));
  EXPECT_THAT(succeed(on("flowers", 0) + Words{"--checkpoint_path=saved"}).log,
              has_all("head.weight. Fine-tuning leaves them out", "Restored 135 of"));
}

TEST_F(Checkpoints, WrappedAndShardedWeightsGiveTheLogitsOfTheirLibrary) {
  NamedTensors shards[2];
  Json index;
  const auto name_of_shard = [](size_t shard) {
    return fmt::format("model-0000{}-of-00002.safetensors", shard + 1);
  };
  for (size_t k = 0; const auto& [name, tensor] : golden_state_dict(record)) {
    shards[k % 2]["model." + name] = tensor;
    index["weight_map"]["model." + name] = name_of_shard(k++ % 2);
  }
  fs::remove(save_pretrained(folder, record, {}) / "model.safetensors");
  folder.write("saved/model.safetensors.index.json", index.dump());
  for (const size_t shard : {0, 1})
    folder.write("saved/" + name_of_shard(shard), safetensors_of(shards[shard]));
  expect_logits(logits_of(folder / "saved", {picture_of(record)}).front(), record["logits"]);
}

TEST_F(Checkpoints, SlimsDownloadsPredictAtTheirOwnSizeAlsoWhenTheModelIsNamed) {
  for (const std::string ending : {".index", ".data-00000-of-00001"}) {
    fs::copy(test_data("formats/mobilenet_v1_025_v2/model.ckpt" + ending),
             folder / ("mobilenet_v1_0.25_128.ckpt" + ending));
  }
  write_photos("photos", 1);
  const Words predict = {"predict", "--checkpoint_path=mobilenet_v1_0.25_128.ckpt",
                         "--model_name=mobilenet_v1_025", "--clone_on_cpu", "photos/dark"};
  EXPECT_THAT(succeed(predict).log, HasSubstr("at 128 px"));
  EXPECT_THAT(succeed(predict + Words{"--eval_image_size=224"}).log, HasSubstr("at 224 px"));
}

TEST_F(Checkpoints, ImportedWeightsMayLackTheirHead) {
  NamedTensors state_dict = golden_state_dict(record);
  std::erase_if(state_dict,
                [](const auto& entry) { return entry.first.starts_with("classifier"); });
  save_pretrained(folder, record, state_dict);
  EXPECT_THAT(succeed(on("flowers", 0) + Words{"--checkpoint_path=saved"}).log,
              has_all("lack a head", "MobilenetV1/Logits", "Restored 135 of"));
}

TEST_F(Checkpoints, GrayPicturesAreFedInColourToColourWeights) {
  const Words from_v1 = {"--checkpoint_path=" + test_data("formats/mobilenet_v1_025_v1").string(),
                         "--dataset_name=mnist", "--train_image_size=32"};
  EXPECT_THAT(succeed(on("mnist", 1) + from_v1).log,
              has_all("three equal channels", "32 x 32 x 3", "Restored 137 of"));
  succeed(on("mnist", 2) + from_v1);
  succeed({"eval", "--checkpoint_path=run"});
  EXPECT_THAT(run(on("mnist", 1) + from_v1 + Words{"--use_grayscale", "--train_dir=gray"}).log,
              has_all("[3, 3, 3, 8] in the checkpoint", "drop --use_grayscale"));
}

TEST_F(Checkpoints, OneOfNoKnownModelSaysWhatItHolds) {
  const Outcome outcome = run(
      on("flowers", 1) + Words{"--checkpoint_path=" + test_data("formats/checkpoint_v2").string()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, has_all("no checkpoint of a model", "Net/conv/biases"));
}

TEST_F(Checkpoints, APlainRunOnPhotosSuggestsTheRecipe) {
  write_photos("photos", 20);
  const Words on_photos = mobilenet(0) + Words{"--dataset_dir=photos"};
  EXPECT_THAT(succeed(on_photos).log, HasSubstr("--recipe=finetune"));
  EXPECT_THAT(succeed(on_photos + Words{"--checkpoint_path=run", "--train_dir=next"}).log,
              testing::Not(HasSubstr("--recipe")));
}

// The flags are those of Slim's scripts, but for the steps and the paths.
class SlowSlimsRecipes : public ProgramTest {
 protected:
  void train_and_evaluate(const std::string& dataset, const std::string& model, const Words& flags,
                          const std::string& train_dir, const std::string& split) const {
    const Words both = {"--dataset_name=" + dataset, "--model_name=" + model,
                        "--dataset_dir=" + test_data("formats/" + dataset).string()};
    const Words training = {"--train_dir=" + train_dir, "--dataset_split_name=train",
                            "--max_number_of_steps=2",  "--save_interval_secs=60",
                            "--save_summaries_secs=60", "--log_every_n_steps=1"};
    EXPECT_THAT(succeed(both + training + flags).log, HasSubstr("global step 2: loss = "));
    const Words evaluation = {"--checkpoint_path=" + train_dir, "--eval_dir=" + train_dir,
                              "--dataset_split_name=" + split};
    EXPECT_THAT(succeed(Words{"eval_image_classifier"} + both + evaluation).output,
                has_all("eval/Accuracy[", "eval/Recall_5["));
  }
};

TEST_F(SlowSlimsRecipes, LeNetOnMnist) {
  train_and_evaluate("mnist", "lenet",
                     {"--preprocessing_name=lenet", "--batch_size=50", "--learning_rate=0.01",
                      "--optimizer=sgd", "--learning_rate_decay_type=fixed", "--weight_decay=0"},
                     "run", "test");
}

TEST_F(SlowSlimsRecipes, CifarNetOnCifar10) {
  train_and_evaluate("cifar10", "cifarnet",
                     {"--preprocessing_name=cifarnet", "--batch_size=128", "--optimizer=sgd",
                      "--learning_rate=0.1", "--learning_rate_decay_factor=0.1",
                      "--num_epochs_per_decay=200", "--weight_decay=0.004"},
                     "run", "test");
}

TEST_F(SlowSlimsRecipes, InceptionV3OnFlowersInTwoStages) {
  // It stands in for Slim's download, and has its 1,001 classes.
  succeed({"--dataset_name=imagenet", "--dataset_dir=" + test_data("formats/imagenet").string(),
           "--train_dir=imagenet", "--max_number_of_steps=0", "--batch_size=1", "--optimizer=sgd"});
  const std::string heads = "InceptionV3/Logits,InceptionV3/AuxLogits";
  const Words both_stages = {"--batch_size=32", "--learning_rate_decay_type=fixed",
                             "--optimizer=rmsprop", "--weight_decay=0.00004"};
  train_and_evaluate(
      "flowers", "inception_v3",
      both_stages + Words{"--checkpoint_path=imagenet", "--learning_rate=0.01",
                          "--checkpoint_exclude_scopes=" + heads, "--trainable_scopes=" + heads},
      "run", "validation");
  train_and_evaluate("flowers", "inception_v3",
                     both_stages + Words{"--checkpoint_path=run", "--learning_rate=0.0001"},
                     "run/all", "validation");
}

}  // namespace
}  // namespace tic
