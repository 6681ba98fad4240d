#include "models/pretrained/pytorch_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/text.h"
#include "models/pretrained/patterns.h"

namespace tic {
namespace {

using Strings = std::vector<std::string>;

Strings names_in(std::string scope) {
  std::ranges::replace(scope, '/', ',');
  return split_list(scope);
}

// The 3 of layer3, expanded_conv_3 and Conv2d_3. Slim leaves a 0 out.
int number_ending(const std::string& name) {
  return parse_number<int>(name.substr(name.find_last_not_of("0123456789") + 1)).value_or(0);
}

// Our scopes are these names already.
Modules timm_resnet(const Unit& unit) {
  Strings names = names_in(unit.scope);
  const std::string convolution = join(names, ".");
  names.back() = names.back() == "0" ? "1" : fmt::format("bn{}", number_ending(names.back()));
  return {convolution, join(names, ".")};
}

// Likewise. A block numbers its batch norms, unless each lies in a module with its convolution.
Modules timm_efficientnet(const Unit& unit) {
  Strings names = names_in(unit.scope);
  const std::string convolution = join(names, ".");
  const bool has_own_module = names.size() == 5;  // blocks, 2, 0, dw_mid, conv
  names.back() = has_own_module ? "bn" : fmt::format("bn{}", unit.norms_before + 1);
  return {convolution, join(names, ".")};
}

Modules timm_mobilenet(const Unit& unit) {
  return unit.scope == "conv_head" ? Modules{"conv_head", "norm_head"} : timm_efficientnet(unit);
}

// In the order in which both Slim and timm declare them.
Strings inception_branches(const std::string& block) {
  if (block.starts_with("Mixed_5")) {
    return {"1x1", "5x5_1", "5x5_2", "3x3dbl_1", "3x3dbl_2", "3x3dbl_3", "_pool"};
  }
  if (block == "Mixed_6a") return {"3x3", "3x3dbl_1", "3x3dbl_2", "3x3dbl_3"};
  if (block.starts_with("Mixed_6")) {
    return {"1x1",      "7x7_1",    "7x7_2",    "7x7_3",    "7x7dbl_1",
            "7x7dbl_2", "7x7dbl_3", "7x7dbl_4", "7x7dbl_5", "_pool"};
  }
  if (block == "Mixed_7a") return {"3x3_1", "3x3_2", "7x7x3_1", "7x7x3_2", "7x7x3_3", "7x7x3_4"};
  return {"1x1",      "3x3_1",     "3x3_2a",    "3x3_2b", "3x3dbl_1",
          "3x3dbl_2", "3x3dbl_3a", "3x3dbl_3b", "_pool"};
}

Modules timm_inception_v3(const Unit& unit) {
  std::string path = names_in(unit.scope).front();
  if (path == "Logits") return {"fc"};
  if (path.starts_with("Mixed")) {
    path += ".branch" + inception_branches(path).at(unit.place_in_block);
  }
  return {path + ".conv", path + ".bn"};
}

// Slim numbers the blocks straight through, and timm within stages of these lengths.
std::string path_of_block(int block, std::initializer_list<int> stage_lengths) {
  int stage = 0;
  for (const int length : stage_lengths) {
    if (block < length) break;
    block -= length;
    ++stage;
  }
  return fmt::format("blocks.{}.{}.", stage, block);
}

Modules within(const std::string& path, const Modules& modules) {
  return {path + modules.convolution, path + modules.batch_norm};
}

Modules timm_mobilenet_v1(const Unit& unit) {
  if (unit.scope == "Conv2d_0") return {"conv_stem", "bn1"};
  if (unit.scope.starts_with("Logits")) return {"classifier"};
  const int block = number_ending(unit.scope.substr(0, unit.scope.rfind('_'))) - 1;
  return within(path_of_block(block, {1, 2, 2, 6, 2}), unit.scope.ends_with("pointwise")
                                                           ? Modules{"conv_pw", "bn2"}
                                                           : Modules{"conv_dw", "bn1"});
}

// What MobileNet v2 and v3 have in common.
Modules timm_bottlenecks(const Unit& unit, std::initializer_list<int> stage_lengths) {
  if (unit.scope == "Conv") return {"conv_stem", "bn1"};
  if (unit.scope.starts_with("Logits")) return {"classifier"};

  static const std::map<std::string, Modules> of_first_block = {
      {"depthwise", {"conv_dw", "bn1"}},
      {"project", {"conv_pw", "bn2"}},
      {"Conv", {"se.conv_reduce"}},
      {"Conv_1", {"se.conv_expand"}},
  };
  static const std::map<std::string, Modules> of_other_blocks = {
      {"expand", {"conv_pw", "bn1"}},   {"depthwise", {"conv_dw", "bn2"}},
      {"project", {"conv_pwl", "bn3"}}, {"Conv", {"se.conv_reduce"}},
      {"Conv_1", {"se.conv_expand"}},
  };
  const Strings names = names_in(unit.scope);
  const int block = number_ending(names.front());
  return within(path_of_block(block, stage_lengths),
                (block == 0 ? of_first_block : of_other_blocks).at(names.back()));
}

Modules timm_mobilenet_v2(const Unit& unit) {
  if (unit.scope == "Conv_1") return {"conv_head", "bn2"};
  return timm_bottlenecks(unit, {1, 2, 3, 4, 3, 3, 1});
}

template <int... kStageLengths>
Modules timm_mobilenet_v3(const Unit& unit) {
  if (unit.scope == "Conv_2") return {"conv_head"};
  if (unit.scope != "Conv_1") return timm_bottlenecks(unit, {kStageLengths...});
  return within(fmt::format("blocks.{}.0.", sizeof...(kStageLengths)), {"conv", "bn1"});
}

Modules transformers_layer(const std::string& path) {
  return {path + ".convolution", path + ".normalization"};
}

Modules transformers_resnet(const Unit& unit) {
  if (unit.scope == "conv1") return transformers_layer("embedder.embedder");
  if (unit.scope == "fc") return {"classifier.1"};
  const Strings names = names_in(unit.scope);  // layer2, 0, conv1
  const std::string layer =
      names[2] == "downsample" ? "shortcut" : fmt::format("layer.{}", number_ending(names[2]) - 1);
  return transformers_layer(
      fmt::format("encoder.stages.{}.layers.{}.{}", number_ending(names[0]) - 1, names[1], layer));
}

Modules transformers_mobilenet_v1(const Unit& unit) {
  if (unit.scope == "Conv2d_0") return transformers_layer("conv_stem");
  if (unit.scope.starts_with("Logits")) return {"classifier"};
  const int block = number_ending(unit.scope.substr(0, unit.scope.rfind('_')));
  const int half = unit.scope.ends_with("pointwise") ? 1 : 0;
  return transformers_layer(fmt::format("layer.{}", 2 * (block - 1) + half));
}

Modules transformers_mobilenet_v2(const Unit& unit) {
  if (unit.scope == "Conv") return transformers_layer("conv_stem.first_conv");
  if (unit.scope == "Conv_1") return transformers_layer("conv_1x1");
  if (unit.scope.starts_with("Logits")) return {"classifier"};

  static const std::map<std::string, std::string> layers = {
      {"expand", "expand_1x1"}, {"depthwise", "conv_3x3"}, {"project", "reduce_1x1"}};
  const Strings names = names_in(unit.scope);
  const int block = number_ending(names.front());
  const std::string path = block == 0 ? "conv_stem" : fmt::format("layer.{}", block - 1);
  return transformers_layer(path + "." + layers.at(names.back()));
}

// clang-format off

constexpr Renaming kTimmsTransformers[] = {
    {"attn.proj.layer_scale", "ls1.gamma"},
    {"mlp.fc2.layer_scale",   "ls2.gamma"},
    {"pos_embed.*",           "pos_embed"}};

constexpr Renaming kTimmsConvNext[] = {{"mlp.fc2.layer_scale", "gamma"}};

constexpr Renaming kTransformersVit[] = {
    {"^patch_embed.proj", "embeddings.patch_embeddings.projection"},
    {"^cls_token",        "embeddings.cls_token"},
    {"^pos_embed.*",      "embeddings.position_embeddings"},
    {"^blocks",           "encoder.layer"},
    {"norm1",             "layernorm_before"},
    {"attn.qkv",          "attention.attention.{query,key,value}"},
    {"attn.proj",         "attention.output.dense"},
    {"norm2",             "layernorm_after"},
    {"mlp.fc1",           "intermediate.dense"},
    {"mlp.fc2",           "output.dense"},
    {"^norm",             "layernorm"},
    {"^head",             "classifier"}};

constexpr Renaming kTransformersDinov2[] = {
    {"^patch_embed.proj",     "embeddings.patch_embeddings.projection"},
    {"^cls_token",            "embeddings.cls_token"},
    {"^pos_embed.*",          "embeddings.position_embeddings"},
    {"^blocks",               "encoder.layer"},
    {"attn.proj.layer_scale", "layer_scale1.lambda1"},
    {"mlp.fc2.layer_scale",   "layer_scale2.lambda1"},
    {"attn.qkv",              "attention.attention.{query,key,value}"},
    {"attn.proj",             "attention.output.dense"},
    {"^norm",                 "layernorm"}};

constexpr Renaming kTransformersConvNext[] = {
    {"^stem.0",             "embeddings.patch_embeddings"},
    {"^stem.1",             "embeddings.layernorm"},
    {"^stages",             "encoder.stages"},
    {"downsample",          "downsampling_layer"},
    {"blocks",              "layers"},
    {"conv_dw",             "dwconv"},
    {"mlp.fc2.layer_scale", "layer_scale_parameter"},
    {"mlp.fc",              "pwconv"},
    {"^head.norm",          "layernorm"},
    {"^head.fc",            "classifier"},
    {"\\.norm",             ".layernorm"}};

constexpr std::string_view kAsInTensorFlow = R"({"pad_type": "same", "bn_eps": 0.001})";

constexpr Naming kNamings[] = {
    // timm's. Its models pad as TensorFlow does only where their names start with tf_.
    {"resnet[0-9]*",        "resnet@(18|34|50|101|152)",                  timm_resnet},
    {"mobilenetv3_*",       "mobilenetv3_@(large|small)_100",             timm_mobilenet},
    {"mobilenetv4_*",       "mobilenetv4_conv_@(small|medium|large)",     timm_mobilenet},
    {"efficientnet_*",      "efficientnet_b[0-4]",                        timm_efficientnet},
    {"tf_efficientnet_*",   "tf_efficientnet_b[0-7]",                     timm_efficientnet},
    {"tf_efficientnetv2_*", "tf_efficientnetv2_[sml]",                    timm_efficientnet},
    {"inception_v3",        "inception_v3",                               timm_inception_v3},
    {"mobilenet_v3_large*", "tf_mobilenetv3_large_*",                     timm_mobilenet_v3<1, 2, 3, 4, 2, 3>},
    {"mobilenet_v3_small*", "tf_mobilenetv3_small_*",                     timm_mobilenet_v3<1, 2, 3, 2, 3>},
    {.models = "mobilenet_v1", .architecture = "mobilenetv1_100",
     .modules_of = timm_mobilenet_v1, .model_args = kAsInTensorFlow},
    {.models = "mobilenet_v2*", .architecture = "mobilenetv2_@(035|100|140)",
     .modules_of = timm_mobilenet_v2, .model_args = kAsInTensorFlow},
    {.models = "convnext_*", .architecture = "convnext_@(atto|femto|pico|nano|tiny|small|base|large)",
     .renamings = kTimmsConvNext},
    {.models = "vit_*", .architecture = "@(vit|deit)_@(tiny|small|base|large)_patch@(16|32)_@(224|384)",
     .renamings = kTimmsTransformers},
    {.models = "dinov2_*", .architecture = "vit_@(small|base|large)_patch14_dinov2",
     .renamings = kTimmsTransformers},

    // transformers'.
    {"resnet[0-9]*",  "resnet",       transformers_resnet,       {}, "resnet."},
    {"mobilenet_v1*", "mobilenet_v1", transformers_mobilenet_v1, {}, "mobilenet_v1."},
    {"mobilenet_v2*", "mobilenet_v2", transformers_mobilenet_v2, {}, "mobilenet_v2."},
    {.models = "convnext_*", .architecture = "convnext", .renamings = kTransformersConvNext,
     .optional_prefix = "convnext.", .configured_norms = "*/head/norm/*", .usual_epsilon = 1e-12F},
    {.models = "vit_*", .architecture = "vit", .renamings = kTransformersVit,
     .optional_prefix = "vit.", .idle_tensors = "pooler.*", .configured_norms = "*",
     .usual_epsilon = 1e-12F},
    // Its classifier also takes the mean of the patches.
    {.models = "dinov2_*", .architecture = "dinov2", .renamings = kTransformersDinov2,
     .optional_prefix = "dinov2.", .idle_tensors = "embeddings.mask_token",
     .other_head = "classifier.*", .configured_norms = "*"},
};

// clang-format on

// With the shell's more familiar braces.
std::string describe_architectures(const Naming& naming) {
  std::string text = naming.architecture;
  std::erase(text, '@');
  std::ranges::replace(text, '(', '{');
  std::ranges::replace(text, '|', ',');
  std::ranges::replace(text, ')', '}');
  return text;
}

}  // namespace

std::span<const Naming> all_namings() { return kNamings; }

const Naming* find_naming(std::string_view architecture) {
  const auto* found = std::ranges::find_if(kNamings, [&](const Naming& naming) {
    return matches_pattern(architecture, naming.architecture);
  });
  return found != std::end(kNamings) ? found : nullptr;
}

std::string importable_architectures() {
  Strings of_timm;
  Strings of_transformers;
  for (const Naming& naming : kNamings) {
    if (naming.model_args != "{}") continue;  // Only our own exports are of this kind.
    (naming.is_timms() ? of_timm : of_transformers).push_back(describe_architectures(naming));
  }
  return fmt::format("timm's {}; and transformers' {}", join(of_timm, ", "),
                     join(of_transformers, ", "));
}

}  // namespace tic
