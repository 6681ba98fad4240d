// Files in int8. Runtimes round their sums each in its own way, and one level's difference grows
// from layer to layer. So logits are compared by how far they are off, and not bit by bit.

#include <set>

#include "base/random.h"
#include "io/pictures/encode_picture.h"
#include "tests/inference/exported_model.h"

namespace tic {
namespace {

const Words kInt8Runtimes = {"litert", "litert_reference", "micro", "onnxruntime"};

// Every op that has an int8 form on Micro, and each way in which one range meets another.
constexpr std::string_view kEveryInt8Layer = R"(
name: Every
image_size: 20
preprocessing: resize
defaults: {batch_norm: {decay: 0.5}}
trunk:
  layers:
    - batch_norm: {activation: none}
    - conv: {depth: 8, kernel: [4, 3], stride: 2, activation: hard_swish}
    - depthwise: {kernel: 3, stride: 2, padding: centred, activation: relu6}
    - squeeze_excite
    - residual: {scale: 0.3, activation: silu, layers: [separable: {depth: 8}]}
heads:
  - name: Shade
    layers:
      - branches:
          paths:
            - []
            - [avg_pool: {kernel: 3, stride: 1, padding: same}]
            - [conv: {depth: 4, activation: sigmoid}]
            - [branches: {paths: [[conv: {depth: 3}], [conv: {depth: 2, activation: none}]]}]
      - dropout: {keep_prob: 0.9}
      - batch_norm
      - max_pool: {kernel: [2, 3], padding: centred}
  - name: Kind
    label: kind
    layers: [dense: {depth: 12, activation: relu, batch_norm: false}]
)";

using Rows = std::vector<Logits>;

// The root mean square of the differences, as a share of that of the expected logits.
double relative_error(const Rows& actual, const Rows& expected) {
  double errors = 0;
  double squares = 0;
  for (size_t row = 0; row < expected.size(); ++row) {
    for (size_t k = 0; const double logit : expected[row]) {
      errors += std::pow(actual.at(row).at(k++) - logit, 2);
      squares += logit * logit;
    }
  }
  return std::sqrt(errors / squares);
}

class Int8 : public ExportedModel {
 protected:
  // It also checks that another picture's logits would not pass.
  void expect_near_predict(const Json& report, const Words& flags, double limit,
                           const Words& pictures = kPictures) const {
    const std::vector<Json> predictions = predict(flags + pictures);
    for (size_t head = 0; head < report["outputs"].size(); ++head) {
      Rows expected;
      for (const Json& prediction : predictions)
        expected.push_back(logits_of_head(prediction, head));
      const double error = relative_error(report["batches"].back()[head], expected);
      Rows of_others = expected;
      std::ranges::rotate(of_others, of_others.begin() + 1);
      EXPECT_LT(error, limit);
      EXPECT_GT(relative_error(of_others, expected), 2 * limit);
    }
  }

  // Stripes across or down, in noise. Returns the validation split's files, of which every ninth
  // has the wrong label.
  Words write_stripes() const {
    constexpr int kSide = 32;
    Random random(1);
    Words validation;
    for (int k = 0; k < 300; ++k) {
      const float strength = random.uniform(30, 100);
      const bool is_across = (k % 2 == 0) != (k >= 200 && k % 9 == 0);
      std::vector<uint8_t> levels;
      for (int pixel = 0; pixel < kSide * kSide; ++pixel) {
        const int place = is_across ? pixel / kSide : pixel % kSide;
        levels.insert(
            levels.end(), 3,
            static_cast<uint8_t>(random.uniform(60, 140) + (place / 4 % 2 == 0 ? strength : 0)));
      }
      const std::string name = fmt::format("stripes/{}/{}/{}.png", k < 200 ? "train" : "validation",
                                           k % 2 == 0 ? "across" : "down", k);
      folder.write(name, encode_png(levels, {kSide, kSide}, 3));
      if (k >= 200) validation.push_back(name);
    }
    return validation;
  }

  Json export_as_json(const std::string& runtime, const Words& flags = {"--quantize=int8"}) const {
    return Json::parse(succeed(export_for(runtime) + flags + Words{"--json"}).output);
  }
};

TEST_F(Int8, LargeEachRuntimeGivesWhatPredictDoesAfterQuantizedTraining) {
  train(kEveryInt8Layer, {"--quantize_delay=3", "--train_image_size=20x23"});
  for (const std::string& runtime : kInt8Runtimes) {
    SCOPED_TRACE(runtime);
    EXPECT_THAT(succeed(export_for(runtime)).log, testing::Not(testing::HasSubstr("Calibrated")));
    expect_near_predict(run_in(runtime), {}, 0.05);
  }
}

TEST_F(Int8, TheSameLayersInFloatsGiveOurLogitsOnMicro) {
  train(kEveryInt8Layer, {"--train_image_size=20x23"});
  expect_logits_of_predict({}, "micro");
}

TEST_F(Int8, OpsWithNoInt8FormRunInFloats) {
  train(kEveryLayer, {"--quantize_delay=0"});
  succeed(export_for("litert"));
  const Json report = run_in("litert");
  EXPECT_THAT(report["ops"].get<Words>(),
              testing::IsSupersetOf({"DEQUANTIZE", "LOCAL_RESPONSE_NORMALIZATION"}));
  expect_near_predict(report, {}, 0.05);
}

class Int8Mobilenet : public Int8, public testing::WithParamInterface<std::string> {};

TEST_P(Int8Mobilenet, ScoresInEachRuntimeAsTheExportSays) {
  const Words pictures = write_stripes();
  succeed({"--model_name=" + GetParam(), "--dataset_dir=stripes", "--train_dir=run",
           "--clone_on_cpu", "--precision=fp32", "--train_image_size=32",
           "--preprocessing_name=resize", "--batch_size=20", "--max_number_of_steps=120",
           "--optimizer=adam", "--opt_epsilon=1e-8", "--learning_rate=0.003",
           "--learning_rate_decay_type=cosine", "--eval_every_n_steps=0"});
  const Json in_float =
      Json::parse(succeed({"eval", "--checkpoint_path=run", "--clone_on_cpu", "--json"}).output);
  for (const std::string& runtime : kInt8Runtimes) {
    const Json printed = export_as_json(runtime);
    EXPECT_EQ(printed["bytes"], fs::file_size(folder / file_for(runtime)));
    EXPECT_EQ(printed["examples"], pictures.size());
    EXPECT_EQ(printed["float_accuracy"], in_float["accuracy"]);
    EXPECT_GT(printed["accuracy"], 0.7);

    const Json report = run_in(runtime, pictures);
    double right = 0;
    for (size_t k = 0; const Logits& logits : report["batches"].back()[0].get<Rows>()) {
      right += (logits[1] > logits[0]) == (k++ % 2 == 1) ? 1 : 0;
    }
    EXPECT_NEAR(right, 100 * printed["accuracy"].get<double>(), 3.01) << runtime;
  }
}

std::string name_of_parameter(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

INSTANTIATE_TEST_SUITE_P(Large, Int8Mobilenet, testing::Values("mobilenet_v1_025"),
                         name_of_parameter);
INSTANTIATE_TEST_SUITE_P(Slow, Int8Mobilenet,
                         testing::Values("mobilenet_v2_035", "mobilenet_v3_small",
                                         "mobilenet_edgetpu_075", "mobilenetv3_small_100",
                                         "mobilenetv4_conv_small", "efficientnet_b0", "resnet18",
                                         "nasnet_cifar"),
                         name_of_parameter);

TEST_F(Int8, EvalValidationAndExportAgreeAfterQuantizedTraining) {
  write_stripes();
  folder.write("net.yaml", kKeenNet);
  succeed({"--model_file=net.yaml", "--dataset_dir=stripes", "--train_dir=run", "--clone_on_cpu",
           "--max_number_of_steps=20", "--quantize_delay=10", "--eval_every_n_steps=10",
           "--moving_average_decay=0.9"});
  const Words eval = {"eval", "--checkpoint_path=run", "--clone_on_cpu", "--json"};
  const Json rounded = Json::parse(succeed(eval).output);
  const Json in_float = Json::parse(succeed(eval + Words{"--quantize=none"}).output);
  EXPECT_NE(rounded["loss"], in_float["loss"]);
  const Json validation =
      Json::parse(split_lines(trim(read_file(folder / "run/validation.jsonl"))).back());
  EXPECT_NEAR(validation["loss"], rounded["loss"], 1e-4);

  const Json printed = export_as_json("litert", {});
  EXPECT_EQ(printed["accuracy"], rounded["accuracy"]);
  EXPECT_EQ(printed["float_accuracy"], in_float["accuracy"]);
  EXPECT_FALSE(export_as_json("litert", {"--quantize=none"}).contains("accuracy"));
  EXPECT_TRUE(run_in("litert")["input_levels"].is_null());
}

TEST_F(Int8, NeverScoresThePicturesThatItCalibratedOn) {
  train(kKeenNet);
  write_photos("set", 10);
  folder.write("names.txt", "dark\nlight\n");
  const Words flags = {"--quantize=int8", "--dataset_dir=set", "--labels_file=names.txt"};
  EXPECT_EQ(export_as_json("litert", flags)["examples"], 10);
  EXPECT_EQ(export_as_json("litert", flags + Words{"--calibration_examples=3"})["examples"], 17);
}

TEST_F(Int8, CalibratesOnWhatTheRunHasTrainedOnAndScoresAllTheRest) {
  write_photos("set", 5);
  train(kKeenNet, {"--dataset_dir=set", "--validation_fraction=0"});
  write_photos("set", 8);
  const Outcome outcome = succeed(export_for("litert") + Words{"--quantize=int8"});
  EXPECT_THAT(outcome.log, has_all("Calibrated on 10 pictures"));
  EXPECT_THAT(outcome.output, has_all("accuracy on 6 pictures"));
}

TEST_F(Int8, CalibratesOnLoosePicturesAndSaysWhyThereIsNoScore) {
  train(kKeenNet);
  write_photos("set", 3);
  folder.write("set/dark/broken.png", "no picture");
  const Outcome outcome =
      succeed(export_for("litert") + Words{"--quantize=int8", "--dataset_dir=set/dark"});
  EXPECT_THAT(outcome.log, has_all("Calibrated on 3 pictures", "model.tflite is not scored"));
  EXPECT_EQ(outcome.output, fmt::format("model.tflite: {} bytes\n",
                                        with_commas(fs::file_size(folder / "model.tflite"))));
}

TEST_F(Int8, DoesNotTakeTheFolderOfABrokenListForLoosePictures) {
  train(kKeenNet);
  write_photos("set", 3);
  folder.write("set/dark/train.csv", "file,label\n\"0.png,dark\n");
  expect_refusal(export_for("litert") + Words{"--quantize=int8", "--dataset_dir=set/dark"}, 1,
                 "train.csv");
}

TEST_F(Int8, RefusesWhatItCannotDo) {
  const Words words = export_for("litert") + write_recorded_weights("lenet", 28);
  expect_refusal(words + Words{"--quantize=int8"}, 2, "Give --dataset_dir");
  expect_refusal(words + Words{"--quantize=int8", "--dataset_dir=nowhere"}, 1,
                 "calibrates on the split train");
  expect_refusal(words + Words{"--eval_image_size="}, 2, "usually --eval_image_size=28");
  expect_refusal(words + Words{"--quantize=uint8"}, 2, "Give int8 or none");
  expect_refusal(words + Words{"--quantize=int8", "--output_file=timm/model.safetensors"}, 2,
                 "only float");
  EXPECT_FALSE(fs::exists(folder / "model.tflite"));
}

TEST_F(Int8, TakesTheWeightsOfSlimsQuantizedCheckpointsAndNotTheirRanges) {
  train(kKeenNet);
  const Json before = predict({kPictures[0]}).at(0);
  NamedTensors tensors = checkpoint();
  for (const std::string node : {"weights_quant", "act_quant"}) {
    tensors["Keen/Only/Conv/" + node + "/min"] = Tensor::scalar(0.0F);
    tensors["Keen/Only/Conv/" + node + "/max"] = Tensor::scalar(1e-3F);
  }
  write_checkpoint(folder / "run/model.ckpt-6", tensors);
  EXPECT_EQ(predict({kPictures[0]}).at(0), before);
  EXPECT_THAT(succeed(export_for("litert")).log, has_all("its ranges are not used"));
  expect_refusal({"predict", "--checkpoint_path=run", "--quantize", kPictures[0]}, 2,
                 "export --quantize=int8");
}

// Such channels are common in MobileNets after weight decay.
TEST_F(Int8, KeepsTheBiasOfAChannelWhoseWeightsVanish) {
  train(kKeenNet, {"--preprocessing_name=inception"});
  const NamedTensors tensors = checkpoint();
  const std::span<float> gammas = tensors.at("Keen/Only/Conv/BatchNorm/gamma").values<float>();
  const std::span<float> betas = tensors.at("Keen/Only/Conv/BatchNorm/beta").values<float>();
  gammas[0] = 1e-20F;
  betas[0] = 2;
  gammas[1] = betas[1] = 0;
  write_checkpoint(folder / "run/model.ckpt-6", tensors);
  succeed(export_for("litert") + Words{"--quantize=int8"});
  for (const std::string runtime : {"litert", "micro"})
    expect_near_predict(run_in(runtime), {}, 0.05);
}

TEST_F(Int8, ThePersonDetectorFitsMicrosExample) {
  const std::optional<fs::path> detector = public_data("checkpoints/slim_person_detection");
  if (!detector) GTEST_SKIP() << kNoPublicData;
  const fs::path photos = *public_data("detection/coco/train2017");
  const Words flags = {"--checkpoint_path=" + detector->string(), "--eval_image_size=96"};
  succeed(export_for("micro") + flags +
          Words{"--quantize=int8", "--dataset_dir=" + photos.string()});
  Words pictures;
  for (const std::string& name : list_folder(photos).files) pictures.push_back(photos / name);

  const Json report = run_in("micro", pictures);
  EXPECT_THAT(report["ops"].get<std::set<std::string>>(),
              testing::IsSubsetOf(
                  {"AVERAGE_POOL_2D", "CONV_2D", "DEPTHWISE_CONV_2D", "RESHAPE", "SOFTMAX"}));
  EXPECT_EQ(report["input_shape"], Json::array({1, 96, 96, 1}));
  EXPECT_FLOAT_EQ(report["input_levels"][0], 2.0F / 255);
  EXPECT_EQ(report["input_levels"][1], -1);
  expect_near_predict(report, flags, 0.15, pictures);
}

}  // namespace
}  // namespace tic
