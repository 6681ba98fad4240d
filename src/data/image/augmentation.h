#pragma once

#include <optional>
#include <string>

namespace tic {

// What training does to pictures beyond their preprocessing. Each field is a flag. The defaults
// change nothing, and what is unset is as the preprocessing has it.
struct Augmentation {
  std::optional<double> min_crop_area;
  std::optional<double> max_crop_area;
  std::optional<bool> mirror;
  int max_shift = 0;
  bool random_interpolation = false;
  bool chroma_jitter = false;
  std::string auto_augment = "none";
  int rand_augment_ops = 2;
  double rand_augment_magnitude = 9;
  double rand_augment_deviation = 0;
  double rand_augment_prob = 1;
  double random_erase_prob = 0;
  std::string random_erase_fill = "mean";

  bool operator==(const Augmentation&) const = default;
};

}  // namespace tic
