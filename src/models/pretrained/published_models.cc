#include "models/pretrained/published_models.h"

#include <algorithm>

#include "base/error.h"
#include "io/downloads/hub.h"

namespace tic {
namespace {

struct PublishedModel {
  std::string_view name;
  std::string_view timm_architecture;
  std::string_view weights;  // A tag of timm's, or owner/name. It may be empty.
};

// timm's inception_v3 is not here, as it counts the padding in its averages and Slim's does not.
// clang-format off
constexpr PublishedModel kPublishedModels[] = {
    {"resnet18",                        "resnet18",                         "a1_in1k"},
    {"resnet34",                        "resnet34",                         "a1_in1k"},
    {"resnet50",                        "resnet50",                         "a1_in1k"},
    {"resnet101",                       "resnet101",                        "a1h_in1k"},
    {"resnet152",                       "resnet152",                        "a1h_in1k"},
    {"mobilenet_v1",                    "mobilenetv1_100",                  ""},
    {"mobilenet_v2",                    "mobilenetv2_100",                  ""},
    {"mobilenet_v2_140",                "mobilenetv2_140",                  ""},
    {"mobilenet_v2_035",                "mobilenetv2_035",                  ""},
    {"mobilenet_v3_large",              "tf_mobilenetv3_large_100",         "in1k"},
    {"mobilenet_v3_large_minimalistic", "tf_mobilenetv3_large_minimal_100", "in1k"},
    {"mobilenet_v3_small",              "tf_mobilenetv3_small_100",         "in1k"},
    {"mobilenet_v3_small_minimalistic", "tf_mobilenetv3_small_minimal_100", "in1k"},
    {"mobilenetv3_large_100",           "mobilenetv3_large_100",            "ra_in1k"},
    {"mobilenetv3_small_100",           "mobilenetv3_small_100",            "lamb_in1k"},
    {"mobilenetv4_conv_small",          "mobilenetv4_conv_small",           "e2400_r224_in1k"},
    {"mobilenetv4_conv_medium",         "mobilenetv4_conv_medium",          "e500_r256_in1k"},
    {"mobilenetv4_conv_large",          "mobilenetv4_conv_large",           "e600_r384_in1k"},
    {"efficientnet_b0",                 "efficientnet_b0",                  "ra_in1k"},
    {"efficientnet_b1",                 "efficientnet_b1",                  "ra4_e3600_r240_in1k"},
    {"efficientnet_b2",                 "efficientnet_b2",                  "ra_in1k"},
    {"efficientnet_b3",                 "efficientnet_b3",                  "ra2_in1k"},
    {"efficientnet_b4",                 "efficientnet_b4",                  "ra2_in1k"},
    {"tf_efficientnet_b0",              "tf_efficientnet_b0",               "ns_jft_in1k"},
    {"tf_efficientnet_b1",              "tf_efficientnet_b1",               "ns_jft_in1k"},
    {"tf_efficientnet_b2",              "tf_efficientnet_b2",               "ns_jft_in1k"},
    {"tf_efficientnet_b3",              "tf_efficientnet_b3",               "ns_jft_in1k"},
    {"tf_efficientnet_b4",              "tf_efficientnet_b4",               "ns_jft_in1k"},
    {"tf_efficientnet_b5",              "tf_efficientnet_b5",               "ns_jft_in1k"},
    {"tf_efficientnet_b6",              "tf_efficientnet_b6",               "ns_jft_in1k"},
    {"tf_efficientnet_b7",              "tf_efficientnet_b7",               "ns_jft_in1k"},
    {"tf_efficientnetv2_s",             "tf_efficientnetv2_s",              "in21k_ft_in1k"},
    {"tf_efficientnetv2_m",             "tf_efficientnetv2_m",              "in21k_ft_in1k"},
    {"tf_efficientnetv2_l",             "tf_efficientnetv2_l",              "in21k_ft_in1k"},
    {"convnext_atto",                   "convnext_atto",                    "d2_in1k"},
    {"convnext_femto",                  "convnext_femto",                   "d1_in1k"},
    {"convnext_pico",                   "convnext_pico",                    "d1_in1k"},
    {"convnext_nano",                   "convnext_nano",                    "d1h_in1k"},
    {"convnext_tiny",                   "convnext_tiny",                    "fb_in1k"},
    {"convnext_small",                  "convnext_small",                   "fb_in1k"},
    {"convnext_base",                   "convnext_base",                    "fb_in1k"},
    {"convnext_large",                  "convnext_large",                   "fb_in1k"},
    {"vit_tiny",                        "vit_tiny_patch16_224",             "augreg_in21k_ft_in1k"},
    {"vit_small",                       "vit_small_patch16_224",            "augreg_in21k_ft_in1k"},
    {"vit_base",                        "vit_base_patch16_224",             "augreg_in21k_ft_in1k"},
    {"vit_large",                       "vit_large_patch16_224",            "augreg_in21k_ft_in1k"},
    {"vit_small_patch32",               "vit_small_patch32_224",            "augreg_in21k_ft_in1k"},
    {"vit_base_patch32",                "vit_base_patch32_224",             "augreg_in21k_ft_in1k"},
    {"dinov2_small",                    "vit_small_patch14_dinov2",         "facebook/dinov2-small"},
    {"dinov2_base",                     "vit_base_patch14_dinov2",          "facebook/dinov2-base"},
    {"dinov2_large",                    "vit_large_patch14_dinov2",         "facebook/dinov2-large"},
};
// clang-format on

const PublishedModel* find_published(std::string_view model_name) {
  const auto* found = std::ranges::find(kPublishedModels, model_name, &PublishedModel::name);
  return found != std::end(kPublishedModels) ? found : nullptr;
}

}  // namespace

std::optional<std::string> timm_architecture_of(std::string_view model_name) {
  const PublishedModel* model = find_published(model_name);
  if (model == nullptr) return std::nullopt;
  return std::string(model->timm_architecture);
}

std::optional<std::string> published_weights_of(std::string_view model_name) {
  const PublishedModel* model = find_published(model_name);
  if (model == nullptr || model->weights.empty()) return std::nullopt;
  if (model->weights.find('/') != std::string_view::npos) {
    return fmt::format("{}{}", kHubScheme, model->weights);
  }
  return fmt::format("{}timm/{}.{}", kHubScheme, model->timm_architecture, model->weights);
}

}  // namespace tic
