// Exports through the real program, and holds what other runtimes make of the file against predict.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "base/folders.h"
#include "base/text.h"
#include "data/image/preprocessing.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/checkpoints/checkpoint_v2.h"
#include "tests/data/image/made_levels.h"
#include "tests/models/pretrained/made_weights.h"
#include "tests/models/zoo/golden.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"
#include "tests/support/tagged_pictures.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using Logits = std::vector<float>;

// Of a picture's largest logit. Both sides sum in float32, in different orders.
constexpr double kShare = 1e-4;

const Words kExport = {"export", "--checkpoint_path=run", "--output_file=model.onnx"};

// It flattens what one convolution gives, so it notices a picture that is out by a pixel.
constexpr std::string_view kKeenNet = R"(
name: Keen
image_size: 24
heads: [{name: Only, layers: [conv: {depth: 4}]}]
)";

constexpr std::string_view kEveryLayer = R"(
name: Every
image_size: 30
preprocessing: resize
defaults: {batch_norm: {decay: 0.5}}
trunk:
  layers:
    - batch_norm: {activation: none}
    - conv: {depth: 8, kernel: [4, 3], stride: 2, activation: hard_swish}
    - local_response_norm: {radius: 2, bias: 2, alpha: 0.3, beta: 0.6}
    - local_response_norm: {bias: 2, alpha: 0}
    - depthwise: {kernel: 4, padding: centred, activation: relu6}
    - squeeze_excite
    - residual: {scale: 0.3, activation: hard_swish, layers: [separable: {depth: 8}]}
    - residual: {layers: [conv: {depth: 12, stride: 2, padding: centred, batch_norm: false}]}
heads:
  - name: Shade
    layers:
      - branches:
          paths:
            - [max_pool: {kernel: [2, 3], padding: same}]
            - [avg_pool: {kernel: 3, padding: centred}]
            - [avg_pool: {kernel: [5, 2], padding: same}]
            - [conv: {depth: 4, kernel: 2, stride: 2, padding: valid, batch_norm: {gamma: false}}]
      - max_pool: {kernel: [1, 2], stride: 1}
      - dropout: {keep_prob: 0.9}
  - name: Kind
    label: kind
    layers:
      - branches: {join: add, paths: [[], [conv: {depth: 12, kernel: 1}]]}
      - avg_pool: {kernel: 3}
      - dense: {depth: 6, activation: hard_swish}
      - conv: {depth: 5, activation: none}
      - global_avg_pool
)";

std::string picture(const std::string& name) { return test_data("preprocessing/" + name); }

// Lossless, so that every decoder gives the same pixels.
const Words kPictures = {picture("rgb.png"), picture("small.png"), picture("palette.png"),
                         picture("gray.png"), picture("rgba.png")};

std::string script_in_the_manual() {
  constexpr std::string_view kOpening = "```python\n";
  const std::string manual = read_file(source_file("docs/export.md"));
  const size_t start = manual.find(kOpening) + kOpening.size();
  return manual.substr(start, manual.find("```", start) - start);
}

double largest_difference(const Logits& a, const Logits& b) {
  double largest = 0;
  for (size_t k = 0; k < a.size(); ++k) largest = std::max<double>(largest, std::abs(a[k] - b[k]));
  return largest;
}

double tolerance_for(const Logits& logits) {
  return kShare * largest_difference(logits, Logits(logits.size()));
}

Logits logits_of_head(const Json& prediction, size_t head) {
  return prediction.contains("heads") ? prediction["heads"][head]["logits"] : prediction["logits"];
}

class Export : public ProgramTest {
 protected:
  // A few steps, on a list with two labels.
  void train(std::string_view model_file, const Words& flags = {}) const {
    folder.write("net.yaml", model_file);
    std::string list = "file,label,kind\n";
    const Words kinds = {R"("say ""x""")", "Käfer", "</b>"};
    for (size_t k = 0; k < kPictures.size(); ++k) {
      folder.write(fmt::format("photos/{}.png", k), read_file(kPictures[k]));
      list += fmt::format("{}.png,{},{}\n", k, k % 2 == 0 ? "even" : "odd", kinds[k % 3]);
    }
    folder.write("photos/train.csv", list);
    succeed(Words{"--model_file=net.yaml", "--dataset_dir=photos", "--train_dir=run",
                  "--clone_on_cpu", "--batch_size=5", "--max_number_of_steps=6", "--optimizer=adam",
                  "--opt_epsilon=1e-8", "--learning_rate=0.01"} +
            flags);
  }

  void expect_refusal(const Words& words, int status, const std::string& message) const {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, status) << outcome.log;
    EXPECT_THAT(outcome.log, HasSubstr(message));
  }
};

TEST_F(Export, SaysWhatItWroteAndWritesTheSameAgain) {
  train(kKeenNet);
  const Words words = {"export", "--checkpoint_path=run", "--output_file=new/folder/model.onnx"};
  const Outcome outcome = succeed(words);
  EXPECT_THAT(outcome.log, has_all("Wrote new/folder/model.onnx",
                                   "from images [batch, 3, 24, 24] to logits [batch, 2]"));
  EXPECT_EQ(outcome.output, "");
  const std::string first = read_file(folder / "new/folder/model.onnx");
  succeed(words);
  EXPECT_EQ(read_file(folder / "new/folder/model.onnx"), first);
  EXPECT_EQ(list_folder(folder / "new/folder").files, Words{"model.onnx"});
}

TEST_F(Export, RefusesMistakesAndLosesNothing) {
  train(kKeenNet);
  expect_refusal({"export", "--output_file=model.onnx"}, 2, "--checkpoint_path is missing");
  expect_refusal({"export", "--checkpoint_path=run"}, 2, "--output_file is missing");
  expect_refusal(kExport + Words{"--output_file=run"}, 1, "is a folder");

  const std::string labels = read_file(folder / "run/labels.txt");
  expect_refusal(kExport + Words{"--output_file=run/labels.txt"}, 2, "does not end in .onnx");
  EXPECT_EQ(read_file(folder / "run/labels.txt"), labels);

  expect_refusal(kExport + Words{"--output_file=my net.tflite"}, 2, "--output_file='my net.onnx'");
  EXPECT_FALSE(fs::exists(folder / "my net.tflite"));

  folder.write("theirs.onnx", "\x08\x07\x12\x07pytorch");
  expect_refusal(kExport + Words{"--output_file=theirs.onnx"}, 1, "did not write it");
  EXPECT_THAT(read_file(folder / "theirs.onnx"), testing::EndsWith("pytorch"));

  succeed(kExport);
  const std::string earlier = read_file(folder / "model.onnx");
  folder.write("three.txt", "a\nb\nc\n");
  expect_refusal(kExport + Words{"--labels_file=three.txt"}, 1, "has 3 names");
  expect_refusal(kExport + Words{"--moving_average_decay=0.9"}, 1, "holds no moving averages");

  NamedTensors tensors = checkpoint();
  Tensor& weights = tensors.at("Keen/Only/Conv/weights");
  weights = copy_of(weights);
  weights.values<float>()[1] = NAN;
  write_checkpoint(find_checkpoint(folder / "run"), tensors);
  expect_refusal(kExport, 3, "Keen/Only/Conv/weights is not finite");
  EXPECT_EQ(read_file(folder / "model.onnx"), earlier);
}

class ExportedModel : public Export {
 protected:
  void SetUp() override {
    const char* python = std::getenv("TIC_TEST_PYTHON");
    if (python == nullptr || *python == '\0') {
      GTEST_SKIP() << "needs TIC_TEST_PYTHON, a Python with ONNX Runtime, as scripts/test.sh sets";
    }
    python_ = python;
    folder.write("classify.py", script_in_the_manual());
  }

  std::string output_of_python(const Words& words) const {
    const Outcome outcome = run(words, python_);
    if (outcome.status != 0) fail("Python failed:\n{}", outcome.log);
    return outcome.output;
  }

  std::vector<Json> predict(const Words& words) const {
    const Words command = {"predict", "--checkpoint_path=run", "--clone_on_cpu", "--json",
                           "--logits"};
    std::istringstream lines(succeed(command + words).output);
    std::vector<Json> predictions;
    for (std::string line; std::getline(lines, line);) predictions.push_back(Json::parse(line));
    return predictions;
  }

  // Returns all that run_model.py reports.
  Json expect_logits_of_predict(const Words& flags = {}, const std::string& runtime = "onnxruntime",
                                const Words& pictures = kPictures) const {
    succeed(kExport + flags);
    const Json report = Json::parse(output_of_python(
        Words{source_file("tests/inference/onnx/run_model.py"), runtime, "model.onnx"} + pictures));
    const std::vector<Json> predictions = predict(flags + pictures);
    EXPECT_EQ(report["batches"].back()[0].size(), predictions.size());

    for (size_t head = 0; head < report["outputs"].size(); ++head) {
      const Logits first = logits_of_head(predictions.at(0), head);
      EXPECT_GT(largest_difference(first, logits_of_head(predictions.at(1), head)),
                10 * tolerance_for(first))
          << "the logits hardly depend on the picture, so they would prove little";
      for (const Json& batch : report["batches"]) {
        for (size_t row = 0; row < batch[head].size(); ++row) {
          const Logits expected = logits_of_head(predictions.at(row), head);
          expect_close(batch[head][row].get<Logits>(), expected, {tolerance_for(expected)});
        }
      }
    }
    const Words ops = report["ops"];
    EXPECT_THAT(ops, Not(Contains("BatchNormalization")));
    // Only attention needs its values in another order.
    EXPECT_EQ(std::ranges::count(ops, "Transpose") > 0, std::ranges::count(ops, "Softmax") > 0);
    return report;
  }

  // The weights of tests/fixtures/models, whose statistics, scales and biases all differ.
  Words write_recorded_weights(const std::string& model, int image_size) const {
    const Json record = recorded("models/" + model + ".json");
    NamedTensors weights;
    for (const Json& row : record["variables"]) {
      weights[row[0]] = golden_variable(row[0], row[1].get<Shape>(), row[5], row[6]);
    }
    make_folders(folder / "weights");
    write_checkpoint(folder / "weights/model.ckpt", weights);
    return {"--checkpoint_path=weights/model.ckpt", "--model_name=" + model,
            "--preprocessing_name=resize", fmt::format("--eval_image_size={}", image_size)};
  }

 private:
  std::string python_;
};

Json metadata_entry(const Json& report, const std::string& key) {
  return Json::parse(report["metadata"][key].get<std::string>());
}

TEST_F(ExportedModel, HasAnOutputAndLabelsForEachHead) {
  train(kEveryLayer,
        {"--train_image_size=30x37", "--preprocessing_name=inception", "--crop=false"});
  const Json report = expect_logits_of_predict();
  EXPECT_EQ(metadata_entry(report, "preprocessing")["framing"], "resize");
  EXPECT_EQ(report["outputs"], Json::array({"logits_Shade", "logits_Kind"}));
  EXPECT_EQ(metadata_entry(report, "labels"), Json::parse(R"({
      "logits_Shade": ["even", "odd"], "logits_Kind": ["</b>", "Käfer", "say \"x\""]})"));
  EXPECT_EQ(report["metadata"]["model_name"], "Every");
  EXPECT_EQ(report["metadata"]["global_step"], "6");
}

TEST_F(ExportedModel, InheritsTheRunsFlagsUnlessTheyAreGiven) {
  train(kKeenNet, {"--moving_average_decay=0.9", "--train_image_size=17", "--use_grayscale",
                   "--preprocessing_name=vgg", "--interpolation=bicubic", "--exif_rotation=false",
                   "--composite_alpha=false"});
  const Json averaged = expect_logits_of_predict();
  EXPECT_EQ(averaged["metadata"]["weights"], "moving_averages");
  const Json steps = metadata_entry(averaged, "preprocessing");
  EXPECT_EQ(steps["name"], "vgg");
  EXPECT_EQ(steps["height"], 17);
  EXPECT_EQ(steps["interpolation"], "bicubic");
  EXPECT_EQ(steps["channels"], "gray");
  EXPECT_EQ(steps["exif_rotation"], false);
  EXPECT_FALSE(steps.contains("alpha_background"));

  folder.write("names.txt", "first\nsecond\n");
  const Json plain =
      expect_logits_of_predict({"--moving_average_decay=0", "--labels_file=names.txt"});
  EXPECT_EQ(plain["metadata"]["weights"], "plain");
  EXPECT_NE(plain["batches"], averaged["batches"]);
  EXPECT_EQ(metadata_entry(plain, "labels")["logits"], Json::array({"first", "second"}));
}

TEST_F(ExportedModel, MapsTwelveBitThermalAndTransparentPicturesAsPredictDoes) {
  for (const auto& [low, high] : {std::pair{0, 4095}, std::pair{7600, 7900}}) {
    const auto squares = [&](int variant, int channels = 1) {
      return squares_between(low, high, variant, channels);
    };
    Words files = {folder.write("set/a/gray.png", squares(0).png()),
                   folder.write("set/b/colour.png", squares(50, 3).png()),
                   folder.write("set/a/other.pgm", squares(9).netpbm()),
                   folder.write("set/b/black.png", drawing_in(0, 1).png()),
                   folder.write("white.png", drawing_in(255, 2).png()),
                   folder.write("deep.png", drawing_in(high, 1, /*bits=*/16).png()),
                   folder.write("clipped.png", squares_between(0, 9000, 3).png()),
                   test_data("pictures/ink_palette.png")};
#ifdef TIC_WITH_OPENCV
    files.push_back(folder.write("gray.tif", squares(4).tiff()));
    const MadePicture below_zero = squares_between(0x8000 + low, 0x8000 + high, 5);
    files.push_back(folder.write("signed.tif", below_zero.tiff({{/*SampleFormat*/ 339, 2}})));
    files.push_back(test_data("pictures/ink_lossless.webp"));
#endif
    fs::remove_all(folder / "run");
    train(kKeenNet, {"--dataset_dir=set", "--validation_fraction=0"});
    const Json report = expect_logits_of_predict({}, "onnxruntime", files);
    const Json steps = metadata_entry(report, "preprocessing");
    EXPECT_EQ(steps["level_range"], Json::array({low, high}));
    EXPECT_EQ(steps["alpha_background"], 128);
  }
}

TEST_F(ExportedModel, SlowDescribesEveryPreprocessingWellEnoughToRepeatIt) {
  train(kKeenNet, {"--train_image_size=22x31"});
  for (const Preprocessing& preprocessing : all_preprocessings()) {
    SCOPED_TRACE(preprocessing.name);
    expect_logits_of_predict({fmt::format("--preprocessing_name={}", preprocessing.name)});
  }
}

TEST_F(ExportedModel, DescribesARunsOwnScalingAndEachCropMode) {
  train(kKeenNet, {"--train_image_size=22x31", "--preprocessing_name=timm", "--crop_fraction=0.9",
                   "--image_mean=0.2,0.4,0.6", "--image_std=0.2"});
  for (const CropMode& mode : all_crop_modes()) {
    SCOPED_TRACE(mode.name);
    const Json steps = metadata_entry(
        expect_logits_of_predict({fmt::format("--crop_mode={}", mode.name)}), "preprocessing");
    EXPECT_EQ(steps["mean"], Json::array({51, 102, 153}));
    EXPECT_EQ(steps["std"], Json::array({51, 51, 51}));
  }
}

TEST_F(ExportedModel, HasASigmoidForSomebodyElsesOneLogit) {
  const Json record = recorded_import("transformers_mobilenet_v1_025");
  NamedTensors state_dict = golden_state_dict(record);
  state_dict["classifier.weight"] = golden_variable("weight", {1, 256}, 0, 0.2);
  state_dict["classifier.bias"] = Tensor::zeros(floats({1}));
  save_pretrained(folder, record, state_dict);
  const Json report = expect_logits_of_predict({"--checkpoint_path=saved"});
  EXPECT_EQ(metadata_entry(report, "activations")["logits"], "sigmoid");
  EXPECT_EQ(metadata_entry(report, "labels")["logits"], Json::array({"1"}));
}

TEST_F(ExportedModel, GivesPredictsLabelsThroughTheManualsScript) {
  train(kEveryLayer, {"--preprocessing_name=torchvision"});
  succeed(kExport);
  const std::string photo = picture("landscape_420.jpg");
  const Json heads = predict({photo}).at(0)["heads"];
  std::istringstream lines(output_of_python({"classify.py", "model.onnx", photo}));
  ASSERT_EQ(heads.size(), 2);
  for (const Json& head : heads) {
    std::string line;
    ASSERT_TRUE(std::getline(lines, line));
    const size_t space = line.rfind(' ');
    EXPECT_EQ(line.substr(0, space), head["top"][0]["name"].get<std::string>());
    EXPECT_NEAR(std::stod(line.substr(space)), head["top"][0]["probability"].get<double>(), 1e-4);
  }
}

struct Case {
  std::string model;
  int image_size;
  std::string runtime = "onnxruntime";
};

void PrintTo(const Case& test, std::ostream* out) { *out << test.model; }

std::string case_name(const testing::TestParamInfo<Case>& info) {
  return info.param.model + "_in_" + info.param.runtime;
}

class BuiltInModel : public ExportedModel, public testing::WithParamInterface<Case> {};

TEST_P(BuiltInModel, GivesOurLogits) {
  const auto& [model, image_size, runtime] = GetParam();
  const Json report = expect_logits_of_predict(write_recorded_weights(model, image_size), runtime);
  EXPECT_EQ(report["outputs"], Json::array({"logits"}));
  // In these, every batch norm follows a convolution, and nothing else multiplies.
  if (model.starts_with("mobilenet_v2") || model == "resnet18") {
    EXPECT_THAT(report["ops"].get<Words>(), Not(Contains("Mul")));
  }
}

// Even sizes are padded unevenly, and odd ones evenly.
INSTANTIATE_TEST_SUITE_P(Small, BuiltInModel,
                         testing::Values(Case{"lenet", 28}, Case{"cifarnet", 32},
                                         Case{"mobilenet_v1_025", 65}, Case{"mobilenet_v2_035", 64},
                                         Case{"mobilenet_v3_small", 70},
                                         Case{"mobilenet_v1_025", 64, "opencv"},
                                         Case{"mobilenet_v2_035", 64, "opencv"},
                                         Case{"mobilenet_v3_small", 64, "opencv"}),
                         case_name);

INSTANTIATE_TEST_SUITE_P(Large, BuiltInModel,
                         testing::Values(Case{"inception_v1", 64}, Case{"resnet18", 64},
                                         Case{"efficientnet_b0", 64}, Case{"convnext_atto", 70},
                                         Case{"vit_tiny", 64}),
                         case_name);

INSTANTIATE_TEST_SUITE_P(Slow, BuiltInModel,
                         testing::Values(Case{"mobilenet_edgetpu_075", 64},
                                         Case{"inception_v2", 70}, Case{"inception_v3", 107},
                                         Case{"resnet_v1_50", 64}, Case{"resnet_v2_50", 65},
                                         Case{"inception_v4", 107},
                                         Case{"inception_resnet_v2", 107}, Case{"resnet50", 64},
                                         Case{"alexnet_v2", 224}, Case{"overfeat", 231},
                                         Case{"vgg_a", 224}, Case{"mobilenetv3_small_100", 70},
                                         Case{"mobilenetv4_conv_small", 64},
                                         Case{"tf_efficientnetv2_s", 70}, Case{"dinov2_small", 60}),
                         case_name);

TEST_F(ExportedModel, GivesPredictsTagsThroughTheManualsScript) {
  succeed(write_tagged_pictures(folder, 40));
  succeed(kExport);
  std::istringstream printed(output_of_python({"classify.py", "model.onnx", "tagged/5.png"}));
  std::map<std::string, double> ours;
  std::string tag;
  for (double probability = 0; printed >> tag >> probability;) ours[tag] = probability;
  const Json predicted = predict({"tagged/5.png"}).front();
  ASSERT_EQ(ours.size(), 2);
  for (size_t rank = 0; rank < 2; ++rank) {
    const Json& top = predicted["top"][rank];
    EXPECT_NEAR(ours.at(top["name"]), top["probability"].get<double>(), 1e-5);
  }
}

}  // namespace
}  // namespace tic
