#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "base/folders.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_v2.h"
#include "tests/models/zoo/golden.h"
#include "tests/support/program.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

// For tests that export through the real program, and run the file in other people's runtimes.
namespace tic {

using Logits = std::vector<float>;

// Of a picture's largest logit. Both sides sum in float32, in different orders.
constexpr double kShareOfLogit = 1e-4;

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

inline std::string picture(const std::string& name) { return test_data("preprocessing/" + name); }

// Lossless, so that every decoder gives the same pixels.
inline const Words kPictures = {picture("rgb.png"), picture("small.png"), picture("palette.png"),
                                picture("gray.png"), picture("rgba.png")};

inline std::string script_in(const std::string& page) {
  constexpr std::string_view kOpening = "```python\n";
  const std::string manual = read_file(source_file(page));
  const size_t start = manual.find(kOpening) + kOpening.size();
  return manual.substr(start, manual.find("```", start) - start);
}

inline double largest_difference(const Logits& a, const Logits& b) {
  double largest = 0;
  for (size_t k = 0; k < a.size(); ++k) largest = std::max<double>(largest, std::abs(a[k] - b[k]));
  return largest;
}

inline double tolerance_for(const Logits& logits) {
  return kShareOfLogit * largest_difference(logits, Logits(logits.size()));
}

inline Logits logits_of_head(const Json& prediction, size_t head) {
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
    EXPECT_THAT(outcome.log, testing::HasSubstr(message));
  }
};

class ExportedModel : public Export {
 protected:
  void SetUp() override {
    const char* python = std::getenv("TIC_TEST_PYTHON");
    if (python == nullptr || *python == '\0') {
      GTEST_SKIP() << "needs TIC_TEST_PYTHON, a Python with the runtimes, as scripts/test.sh sets";
    }
    python_ = python;
    folder.write("classify.py", script_in("docs/export.md"));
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

  static std::string file_for(const std::string& runtime) {
    return runtime == "onnxruntime" || runtime == "opencv" ? "model.onnx" : "model.tflite";
  }

  static Words export_for(const std::string& runtime) {
    return {"export", "--checkpoint_path=run", "--clone_on_cpu",
            "--output_file=" + file_for(runtime)};
  }

  // All that run_model.py reports.
  Json run_in(const std::string& runtime, const Words& pictures = kPictures) const {
    const Words words = {source_file("tests/inference/run_model.py"), runtime, file_for(runtime)};
    return Json::parse(output_of_python(words + pictures));
  }

  // Returns run_in's report.
  Json expect_logits_of_predict(const Words& flags = {}, const std::string& runtime = "onnxruntime",
                                const Words& pictures = kPictures) const {
    succeed(export_for(runtime) + flags);
    const Json report = run_in(runtime, pictures);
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
    EXPECT_THAT(ops, testing::Not(testing::Contains("BatchNormalization")));
    // Only attention needs its values in another order.
    EXPECT_EQ(std::ranges::count(ops, "Transpose") > 0, std::ranges::count(ops, "Softmax") > 0);
    return report;
  }

  // The weights of tests/fixtures/models, whose statistics, scales and biases all differ.
  Words write_recorded_weights(const std::string& model, int image_size) const {
    const NamedTensors weights = golden_weights(recorded("models/" + model + ".json"));
    make_folders(folder / "weights");
    write_checkpoint(folder / "weights/model.ckpt", weights);
    return {"--checkpoint_path=weights/model.ckpt", "--model_name=" + model,
            "--preprocessing_name=resize", fmt::format("--eval_image_size={}", image_size)};
  }

 private:
  std::string python_;
};

inline Json metadata_entry(const Json& report, const std::string& key) {
  return Json::parse(report["metadata"][key].get<std::string>());
}

struct ExportCase {
  std::string model;
  int image_size;
  std::string runtime = "onnxruntime";
};

inline void PrintTo(const ExportCase& test, std::ostream* out) { *out << test.model; }

inline std::string export_case_name(const testing::TestParamInfo<ExportCase>& info) {
  return info.param.model + "_in_" + info.param.runtime;
}

}  // namespace tic
