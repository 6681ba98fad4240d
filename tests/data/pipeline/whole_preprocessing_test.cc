// Each preprocessing whole, from a picture file through the pipeline and the graph, against Slim's.

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "data/pipeline/pipeline.h"
#include "models/model_spec.h"
#include "runtime/program.h"
#include "tests/data/image/reference.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class OnePicture : public Dataset {
 public:
  OnePicture(const std::string& file, int channels)
      : info_{.channels = channels}, bytes_(read_file(reference_file(file))) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return 1; }
  EncodedExample read(int64_t /*index*/) const override { return {bytes_}; }
  std::string location(int64_t /*index*/) const override { return "the picture"; }

 private:
  DatasetInfo info_;
  std::string bytes_;
};

// Gives what a model would be fed for one of the recorded cases.
class Preprocessor {
 public:
  Preprocessor(const Json& test, bool training)
      : dataset_(test["file"], test.value("channels", 3)),
        options_{&find_preprocessing(test["preprocessing"].get<std::string>()),
                 test["size"].get<int>(), 1},
        input_(training ? InputPipeline::for_training(dataset_, options_, 0, 0)
                        : InputPipeline::for_evaluation(dataset_, options_)),
        program_(make_graph(test, training), cpu_, {}) {}

  const Tensor& next() {
    for (const auto& [name, tensor] : image_inputs(*input_.next())) program_.feed(name, tensor);
    program_.run();
    return program_.fetch("images");
  }

 private:
  Graph make_graph(const Json& test, bool training) const {
    const ModelSpec spec{.preprocessing = options_.preprocessing,
                         .batch_size = 1,
                         .image_size = options_.image_size,
                         .pixel_channels = dataset_.info().channels,
                         .grayscale = test.value("use_grayscale", false),
                         .pixel_type = training ? DType::kUint8 : DType::kFloat32};
    Graph graph;
    graph.output("images", add_preprocessing(graph, spec));
    return graph;
  }

  OnePicture dataset_;
  InputOptions options_;
  InputPipeline input_;
  CpuDevice cpu_{1};
  Program program_;
};

void expect_evaluation_as_recorded(const Json& tests) {
  for (const Json& test : tests) {
    SCOPED_TRACE(test["output"].get<std::string>());
    expect_close(Preprocessor(test, false).next().values<float>(),
                 read_npy(reference_file(test["output"])).values<float>(), {test["tolerance"]});
  }
}

TEST(WholePreprocessing, EvaluationGivesSlimsPixels) {
  expect_evaluation_as_recorded(reference("eval"));
}

TEST(WholePreprocessing, EvaluationGivesTimmsPixels) {
  expect_evaluation_as_recorded(torch_reference("eval"));
}

std::map<std::string, double> statistics_of(const Tensor& image) {
  const int64_t side = image.shape()[1];
  const auto pixels = static_cast<double>(side * side);
  std::array<double, 3> means{};
  double mean_square = 0;
  double left_minus_right = 0;
  for (int64_t i = 0; const double value : image.values<float>()) {
    means[i % 3] += value / pixels;
    mean_square += value * value / (3 * pixels);
    left_minus_right += (i / 3 % side < side / 2 ? value : -value) / (3 * pixels / 2);
    ++i;
  }
  const double mean = (means[0] + means[1] + means[2]) / 3;
  return {{"mean_r", means[0]},
          {"mean_g", means[1]},
          {"mean_b", means[2]},
          {"std", std::sqrt(mean_square - mean * mean)},
          {"left_minus_right_mean", left_minus_right}};
}

TEST(WholePreprocessing, TrainingGivesSlimsDistribution) {
  for (const Json& test : reference("train_output")) {
    const int samples = test["samples"];
    Preprocessor preprocessor(test, true);
    std::map<std::string, double> means;
    std::map<std::string, double> mean_squares;
    for (int k = 0; k < samples; ++k) {
      for (const auto& [name, value] : statistics_of(preprocessor.next())) {
        means[name] += value / samples;
        mean_squares[name] += value * value / samples;
      }
    }
    for (const auto& [name, mean] : means) {
      SCOPED_TRACE(fmt::format("{} of {}", name, test["preprocessing"].get<std::string>()));
      constexpr double kFloatRounding = 1e-6;  // All the spread that a standardized `std` has.
      const double spread = test[name]["std"];
      EXPECT_NEAR(mean, test[name]["mean"], 5 * spread / std::sqrt(samples) + kFloatRounding);
      const double our_spread = std::sqrt(std::max(mean_squares[name] - mean * mean, 0.0));
      EXPECT_NEAR(our_spread, spread, 0.15 * spread + kFloatRounding);
    }
  }
}

// Slim fails on most of these.
TEST(WholePreprocessing, GrayFromColourAndGrayDataAgree) {
  for (const char* name : {"inception", "vgg", "cifarnet", "lenet", "resize"}) {
    for (const bool training : {false, true}) {
      SCOPED_TRACE(fmt::format("{}, training: {}", name, training));
      Json test = {
          {"file", "gray.png"}, {"preprocessing", name}, {"size", 24}, {"use_grayscale", true}};
      const std::vector<float> from_colour = floats_of(Preprocessor(test, training).next());
      test["channels"] = 1;
      // The weights of gray sum to 0.9999.
      const double step = 2e-4 * 255 / find_preprocessing(name).scaling.deviation.r;
      expect_close(Preprocessor(test, training).next().values<float>(), from_colour, {step});
    }
  }
}

}  // namespace
}  // namespace tic
