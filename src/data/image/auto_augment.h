#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "data/image/augmentation.h"
#include "data/image/image.h"
#include "data/image/warps.h"

// RandAugment (arXiv:1909.13719) and TrivialAugment (arXiv:2103.10158), with the operations and
// ranges of torchvision or of timm.
namespace tic {

constexpr int kGreatestMagnitude = 30;

// The amounts that the greatest magnitude stands for.
struct Strengths;

struct ImageOperation {
  std::string_view name;  // Its library's, as are the units of its amount.
  void (*apply)(const Canvas& canvas, double amount, const WarpStyle& style);
  double Strengths::* strongest = nullptr;  // Null if it takes no amount.
  bool is_signed = true;
  double weakest = 0;
};

std::span<const ImageOperation> torchvision_operations();

struct Edit {
  const ImageOperation* operation;
  double amount;
};

struct AutoAugment {
  std::string_view name;
  // The edits for one image.
  std::vector<Edit> (*draw)(const Augmentation& options, Size image, Random& random);
  // Whether warps interpolate as resizing does and fill in the mean colour, as timm's do.
  // torchvision's are bilinear, and fill in black.
  bool follows_preprocessing = false;
};

std::vector<std::string> auto_augment_names();

// By --auto_augment.
const AutoAugment& find_auto_augment(std::string_view name);

}  // namespace tic
