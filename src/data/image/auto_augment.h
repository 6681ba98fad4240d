#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "data/image/augmentation.h"
#include "data/image/image.h"

// RandAugment (arXiv:1909.13719) and TrivialAugment (arXiv:2103.10158), with torchvision's
// operations and ranges.
namespace tic {

constexpr int kGreatestMagnitude = 30;

// The amounts that the greatest magnitude stands for.
struct Strengths;

struct ImageOperation {
  std::string_view name;  // torchvision's, as are the units of its amount.
  void (*apply)(const Canvas& canvas, double amount);
  double Strengths::* strongest = nullptr;  // Null if it takes no amount.
  bool is_signed = true;
  double weakest = 0;
};

std::span<const ImageOperation> image_operations();

struct Edit {
  const ImageOperation* operation;
  double amount;
};

// Draws the edits for one image.
using AutoAugment = std::vector<Edit> (*)(const Augmentation& options, Size image, Random& random);

// By --auto_augment.
AutoAugment find_auto_augment(std::string_view name);

}  // namespace tic
