#include "models/pretrained/pytorch_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/text.h"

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
Modules timm_mobilenet(const Unit& unit) {
  Strings names = names_in(unit.scope);
  const std::string convolution = join(names, ".");
  if (convolution == "conv_head") return {convolution, "norm_head"};
  const bool has_own_module = names.size() == 5;  // blocks, 2, 0, dw_mid, conv
  names.back() = has_own_module ? "bn" : fmt::format("bn{}", unit.norms_before + 1);
  return {convolution, join(names, ".")};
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
template <int... kStageLengths>
Modules timm_mobilenet_v3(const Unit& unit) {
  if (unit.scope == "Conv") return {"conv_stem", "bn1"};
  if (unit.scope == "Conv_2") return {"conv_head"};
  if (unit.scope.starts_with("Logits")) return {"classifier"};
  if (unit.scope == "Conv_1") {
    const std::string last = fmt::format("blocks.{}.0.", sizeof...(kStageLengths));
    return {last + "conv", last + "bn1"};
  }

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
  constexpr int kLengths[] = {kStageLengths...};
  const Strings names = names_in(unit.scope);
  int stage = 0;
  int block = number_ending(names.front());
  while (block >= kLengths[stage]) block -= kLengths[stage++];
  const std::string path = fmt::format("blocks.{}.{}.", stage, block);
  const Modules& modules = (stage == 0 ? of_first_block : of_other_blocks).at(names.back());
  return {path + modules.convolution, path + modules.batch_norm};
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
  const int within = unit.scope.ends_with("pointwise") ? 1 : 0;
  return transformers_layer(fmt::format("layer.{}", 2 * (block - 1) + within));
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

// timm's MobileNets pad as TensorFlow does only where their names start with tf_.
// clang-format off
constexpr Naming kNamings[] = {
    {"resnet18",            "resnet18",               timm_resnet},
    {"resnet34",            "resnet34",               timm_resnet},
    {"resnet50",            "resnet50",               timm_resnet},
    {"resnet101",           "resnet101",              timm_resnet},
    {"resnet152",           "resnet152",              timm_resnet},
    {"mobilenetv3_large_100",   "mobilenetv3_large_100",   timm_mobilenet},
    {"mobilenetv3_small_100",   "mobilenetv3_small_100",   timm_mobilenet},
    {"mobilenetv4_conv_small",  "mobilenetv4_conv_small",  timm_mobilenet},
    {"mobilenetv4_conv_medium", "mobilenetv4_conv_medium", timm_mobilenet},
    {"mobilenetv4_conv_large",  "mobilenetv4_conv_large",  timm_mobilenet},
    {"inception_v3",        "inception_v3",           timm_inception_v3},
    {"mobilenet_v3_large*", "tf_mobilenetv3_large_*", timm_mobilenet_v3<1, 2, 3, 4, 2, 3>},
    {"mobilenet_v3_small*", "tf_mobilenetv3_small_*", timm_mobilenet_v3<1, 2, 3, 2, 3>},
    {"resnet[0-9]*",        "resnet",                 transformers_resnet,       "resnet."},
    {"mobilenet_v1*",       "mobilenet_v1",           transformers_mobilenet_v1, "mobilenet_v1."},
    {"mobilenet_v2*",       "mobilenet_v2",           transformers_mobilenet_v2, "mobilenet_v2."},
};
// clang-format on

}  // namespace

std::span<const Naming> all_namings() { return kNamings; }

// timm's inception_v3 counts the padding in its averages, and Slim's does not.
std::optional<std::string> timm_architecture_of(std::string_view model_name) {
  static const std::map<std::string_view, std::string> of_slims_models = {
      {"mobilenet_v3_large", "tf_mobilenetv3_large_100"},
      {"mobilenet_v3_small", "tf_mobilenetv3_small_100"},
      {"mobilenet_v3_large_minimalistic", "tf_mobilenetv3_large_minimal_100"},
      {"mobilenet_v3_small_minimalistic", "tf_mobilenetv3_small_minimal_100"}};
  if (of_slims_models.contains(model_name)) return of_slims_models.at(model_name);
  const auto has_timms_scopes = [&](const Naming& naming) {
    return naming.models == model_name &&
           (naming.modules_of == timm_resnet || naming.modules_of == timm_mobilenet);
  };
  if (std::ranges::none_of(kNamings, has_timms_scopes)) return std::nullopt;
  return std::string(model_name);
}

std::string importable_architectures() {
  std::vector<std::string> names;
  for (const Naming& naming : all_namings()) names.emplace_back(naming.architecture);
  return join(names, ", ");
}

}  // namespace tic
