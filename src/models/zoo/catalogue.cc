#include "models/zoo/catalogue.h"

#include <algorithm>

#include "base/named.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

Model convnext_named(std::string_view name) { return {name, convnext(name), "timm", 224, 32}; }

Model transformer_named(std::string_view name, std::string_view preprocessing, int patch) {
  return {name, vision_transformer(name), preprocessing, 224, patch};
}

}  // namespace

const std::vector<Model>& all_models() {
  using enum MobilenetForm;
  using enum Origin;
  // clang-format off
  static const std::vector<Model> models = {
      // Name, architecture, preprocessing, and image size: the default and the smallest.
      {"inception_v1",                    inception_v1(),                    "inception", 224},
      {"inception_v2",                    inception_v2(),                    "inception", 224},
      {"inception_v3",                    inception_v3(),                    "inception", 299, 107},
      {"inception_v4",                    inception_v4(),                    "inception", 299, 107},
      {"inception_resnet_v2",             inception_resnet_v2(),             "inception", 299, 107},
      {"nasnet_cifar",                    nasnet_cifar(),                    "cifarnet",  32,  9},
      {"nasnet_mobile",                   nasnet_mobile(),                   "inception", 224, 67},
      {"nasnet_large",                    nasnet_large(),                    "inception", 331, 67},
      {"pnasnet_mobile",                  pnasnet_mobile(),                  "inception", 224, 67},
      {"pnasnet_large",                   pnasnet_large(),                   "inception", 331, 67},
      {"mobilenet_v1",                    mobilenet_v1(1.0),                 "inception", 224},
      {"mobilenet_v1_075",                mobilenet_v1(0.75),                "inception", 224},
      {"mobilenet_v1_050",                mobilenet_v1(0.5),                 "inception", 224},
      {"mobilenet_v1_025",                mobilenet_v1(0.25),                "inception", 224},
      {"mobilenet_v2",                    mobilenet_v2(1.0),                 "inception", 224},
      {"mobilenet_v2_140",                mobilenet_v2(1.4),                 "inception", 224},
      {"mobilenet_v2_035",                mobilenet_v2(0.35),                "inception", 224},
      {"mobilenet_v3_large",              mobilenet_v3_large(kFull),         "inception", 224},
      {"mobilenet_v3_small",              mobilenet_v3_small(kFull),         "inception", 224},
      {"mobilenet_v3_large_minimalistic", mobilenet_v3_large(kMinimalistic), "inception", 224},
      {"mobilenet_v3_small_minimalistic", mobilenet_v3_small(kMinimalistic), "inception", 224},
      {"mobilenet_edgetpu",               mobilenet_edgetpu(1.0),            "inception", 224},
      {"mobilenet_edgetpu_075",           mobilenet_edgetpu(0.75),           "inception", 224},
      {"mobilenetv3_large_100",           mobilenetv3_large_100(),           "timm",      224},
      {"mobilenetv3_small_100",           mobilenetv3_small_100(),           "timm",      224},
      {"mobilenetv4_conv_small",          mobilenetv4_conv_small(),          "timm",      224},
      {"mobilenetv4_conv_medium",         mobilenetv4_conv_medium(),         "timm",      256},
      {"mobilenetv4_conv_large",          mobilenetv4_conv_large(),          "timm",      384},
      {"resnet_v1_50",                    resnet_v1(50),                     "vgg",       224},
      {"resnet_v1_101",                   resnet_v1(101),                    "vgg",       224},
      {"resnet_v1_152",                   resnet_v1(152),                    "vgg",       224},
      {"resnet_v1_200",                   resnet_v1(200),                    "vgg",       224},
      {"resnet_v2_50",                    resnet_v2(50),                     "vgg",       224},
      {"resnet_v2_101",                   resnet_v2(101),                    "vgg",       224},
      {"resnet_v2_152",                   resnet_v2(152),                    "vgg",       224},
      {"resnet_v2_200",                   resnet_v2(200),                    "vgg",       224},
      {"resnet18",                        torchvision_resnet(18),            "torchvision", 224},
      {"resnet34",                        torchvision_resnet(34),            "torchvision", 224},
      {"resnet50",                        torchvision_resnet(50),            "torchvision", 224},
      {"resnet101",                       torchvision_resnet(101),           "torchvision", 224},
      {"resnet152",                       torchvision_resnet(152),           "torchvision", 224},
      {"efficientnet_b0",                 efficientnet(0, kPyTorch),         "timm",      224},
      {"efficientnet_b1",                 efficientnet(1, kPyTorch),         "timm",      240},
      {"efficientnet_b2",                 efficientnet(2, kPyTorch),         "timm",      256},
      {"efficientnet_b3",                 efficientnet(3, kPyTorch),         "timm",      288},
      {"efficientnet_b4",                 efficientnet(4, kPyTorch),         "timm",      320},
      {"tf_efficientnet_b0",              efficientnet(0, kTensorFlow),      "timm",      224},
      {"tf_efficientnet_b1",              efficientnet(1, kTensorFlow),      "timm",      240},
      {"tf_efficientnet_b2",              efficientnet(2, kTensorFlow),      "timm",      260},
      {"tf_efficientnet_b3",              efficientnet(3, kTensorFlow),      "timm",      300},
      {"tf_efficientnet_b4",              efficientnet(4, kTensorFlow),      "timm",      380},
      {"tf_efficientnet_b5",              efficientnet(5, kTensorFlow),      "timm",      456},
      {"tf_efficientnet_b6",              efficientnet(6, kTensorFlow),      "timm",      528},
      {"tf_efficientnet_b7",              efficientnet(7, kTensorFlow),      "timm",      600},
      {"tf_efficientnetv2_s",             efficientnet_v2_small(),           "timm_tf_bicubic", 300},
      {"tf_efficientnetv2_m",             efficientnet_v2_medium(),          "timm_tf_bicubic", 384},
      {"tf_efficientnetv2_l",             efficientnet_v2_large(),           "timm_tf_bicubic", 384},
      convnext_named("convnext_atto"),
      convnext_named("convnext_femto"),
      convnext_named("convnext_pico"),
      convnext_named("convnext_nano"),
      convnext_named("convnext_tiny"),
      convnext_named("convnext_small"),
      convnext_named("convnext_base"),
      convnext_named("convnext_large"),
      transformer_named("vit_tiny",          "timm_tf_bicubic", 16),
      transformer_named("vit_small",         "timm_tf_bicubic", 16),
      transformer_named("vit_base",          "timm_tf_bicubic", 16),
      transformer_named("vit_large",         "timm_tf_bicubic", 16),
      transformer_named("vit_small_patch32", "timm_tf_bicubic", 32),
      transformer_named("vit_base_patch32",  "timm_tf_bicubic", 32),
      transformer_named("dinov2_small",      "timm",            14),
      transformer_named("dinov2_base",       "timm",            14),
      transformer_named("dinov2_large",      "timm",            14),
      {"vgg_a",                           vgg_a(),                           "vgg",       224, 224},
      {"vgg_16",                          vgg_16(),                          "vgg",       224, 224},
      {"vgg_19",                          vgg_19(),                          "vgg",       224, 224},
      {"alexnet_v2",                      alexnet_v2(),                      "vgg",       224, 195},
      {"overfeat",                        overfeat(),                        "vgg",       231, 231},
      {"cifarnet",                        cifarnet(),                        "cifarnet",  32,  4},
      {"lenet",                           lenet(),                           "lenet",     28,  4},
  };
  // clang-format on
  return models;
}

const Model& find_model(std::string_view name) {
  return find_named(all_models(), name, "model_name");
}

const Preprocessing& preprocessing_named(std::string_view name) {
  // Slim's names go by their family, even nasnet_cifar, and runs have stored them so.
  for (const char* family : {"inception_", "mobilenet_", "nasnet_", "pnasnet_"}) {
    if (name.starts_with(family)) return find_preprocessing("inception");
  }
  if (name.starts_with("vgg_") || name.starts_with("resnet_")) return find_preprocessing("vgg");
  const auto model = std::ranges::find(all_models(), name, &Model::name);
  return find_preprocessing(model != all_models().end() ? model->preprocessing : name);
}

}  // namespace tic
