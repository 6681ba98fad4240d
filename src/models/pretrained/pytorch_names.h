#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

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

// Patterns are the shell's.
struct Naming {
  const char* models;        // A pattern for --model_name.
  const char* architecture;  // A pattern for config.json's architecture or model_type.
  Modules (*modules_of)(const Unit& unit);
  std::string_view optional_prefix;  // That transformers adds where a network has a head.
};

std::span<const Naming> all_namings();

// The architecture of timm's that computes what this model does, if there is one.
std::optional<std::string> timm_architecture_of(std::string_view model_name);

// For messages.
std::string importable_architectures();

}  // namespace tic
