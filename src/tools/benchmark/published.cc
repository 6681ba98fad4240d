#include "tools/benchmark/published.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace tic {
namespace {

constexpr std::string_view kJohnson = "jcjohnson/cnn-benchmarks, batch 16";
constexpr std::string_view kLambda2080 =
    "Lambda, \"RTX 2080 Ti Deep Learning Benchmarks\", TensorFlow 1.12";
constexpr std::string_view kLambdaH100 = "lambdal/deeplearning-benchmark, throughput-v2-fp16";
constexpr std::string_view kMxnetUser =
    "one user's report, in the tracker of KeyKy/mobilenet-mxnet";
constexpr std::string_view kTensorFlow = "TensorFlow 1's benchmarks page, DGX-1, real data";
constexpr std::string_view kNvidia = "NVIDIA DeepLearningExamples, PyTorch ResNet-50 v1.5";
constexpr std::string_view kTimm = "timm, results/benchmark-train-amp-nhwc-pt112";

// clang-format off
constexpr PublishedFigure kFigures[] = {
    {"GTX TITAN X",    "resnet50",     "fp32",            94,   kJohnson},
    {"GTX 1080 Ti",    "inception_v3", "fp32",            136,  kLambda2080},
    {"GTX 1080 Ti",    "mobilenet_v1", "fp32",            955,  kMxnetUser},
    {"GTX 1080 Ti",    "resnet50",     "fp32",            209,  kLambda2080},
    {"TITAN Xp",       "inception_v3", "fp32",            151,  kLambda2080},
    {"TITAN Xp",       "resnet50",     "fp32",            236,  kLambda2080},
    {"P100",           "inception_v3", "fp32",            142,  kTensorFlow},
    {"P100",           "resnet50",     "fp32",            239,  kTensorFlow},
    {"V100",           "inception_v3", "fp32",            259,  kLambda2080},
    {"V100",           "resnet50",     "fp32",            405,  kLambda2080},
    {"V100",           "resnet50",     "mixed precision", 1200, kNvidia},
    {"A100",           "resnet50",     "TF32",            938,  kNvidia},
    {"A100",           "resnet50",     "mixed precision", 2470, kNvidia},
    {"RTX 3090",       "inception_v3", "mixed precision", 782,  kTimm},
    {"RTX 3090",       "mobilenet_v2", "mixed precision", 2313, kTimm},
    {"RTX 3090",       "resnet50",     "mixed precision", 1218, kTimm},
    {"H100 80GB HBM3", "resnet50",     "mixed precision", 2790, kLambdaH100},  // The SXM model.
};
// clang-format on

// As whole words, since an RTX A1000 is no A100.
bool names(std::string device, std::string_view words) {
  std::ranges::replace_if(device, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return (" " + device + " ").find(" " + std::string(words) + " ") != std::string::npos;
}

bool is_gpu(const std::string& device, std::string_view gpu) {
  const bool is_slice = names(device, "MIG");
  return names(device, gpu) && !names(device, std::string(gpu) + " Ti") && !is_slice;
}

}  // namespace

std::vector<PublishedFigure> published_figures(const Subject& subject) {
  std::vector<PublishedFigure> figures;
  if (!subject.is_as_published) return figures;
  // The sources seldom say which of the two ResNet-50s they mean.
  const std::string model = subject.model_name == "resnet_v1_50" ? "resnet50" : subject.model_name;
  for (const PublishedFigure& figure : kFigures) {
    if (figure.model_name == model && is_gpu(subject.device, figure.gpu)) {
      figures.push_back(figure);
    }
  }
  return figures;
}

}  // namespace tic
