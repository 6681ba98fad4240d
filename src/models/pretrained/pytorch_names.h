#pragma once

#include <span>
#include <string>
#include <string_view>

#include "models/layers/layers.h"

// What timm, torchvision and transformers call the layers of our models.
namespace tic {

// A convolution of ours, with its batch norm or bias.
struct Unit {
  std::string scope;       // Below the model's own: Mixed_5b/Branch_1/Conv2d_0a_1x1.
  int place_in_block = 0;  // How many units before it share its first name.
  int norms_before = 0;    // How many units before it in its innermost scope have a batch norm.
};

// PyTorch has a module for each of the two.
struct Modules {
  std::string convolution;
  std::string batch_norm;
};

// Replaces a regular expression in a tensor's name.
struct Renaming {
  const char* from;
  const char* to;
};

// In a new name, it stands for the three tensors that we join.
constexpr std::string_view kQueryKeyAndValue = "{query,key,value}";

// One library's names for one family. Patterns are the shell's.
struct Naming {
  const char* models;        // A pattern for --model_name.
  const char* architecture;  // A pattern for config.json's architecture or model_type.
  // Null for a family with no batch norms, whose scopes are timm's modules.
  Modules (*modules_of)(const Unit& unit) = nullptr;
  std::span<const Renaming> renamings{};  // Applied in turn, after that.
  std::string_view optional_prefix{};     // That transformers adds where a network has a head.

  // Patterns for tensors of theirs: those that do not reach the logits, and a head unlike ours.
  const char* idle_tensors = "";
  const char* other_head = "";
  // A pattern for those of our layer norms whose epsilon config.json sets, and its default there.
  const char* configured_norms = "";
  float usual_epsilon = kLayerNormEpsilon;
  // As JSON: what makes timm's architecture the same network as ours.
  std::string_view model_args = "{}";

  bool is_timms() const { return optional_prefix.empty(); }
};

std::span<const Naming> all_namings();

// Null if the architecture cannot be imported.
const Naming* find_naming(std::string_view architecture);

// For messages.
std::string importable_architectures();

}  // namespace tic
