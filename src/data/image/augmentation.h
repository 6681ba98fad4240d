#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tic {

// One way to crop a picture with boxes. The defaults are those of the API's ssd_random_crop.
struct BoxCropRule {
  float min_object_covered = 0;  // The crop holds this share of some box.
  float min_overlap = 0;         // A box with a smaller share in the crop is dropped.
  float min_aspect = 0.5F;       // Width over height.
  float max_aspect = 2;
  float min_area = 0.1F;
  float max_area = 1;
  float skip_probability = 0.15F;

  bool operator==(const BoxCropRule&) const = default;
};
using BoxCropRules = std::vector<BoxCropRule>;

// A change to a picture that has been resized, by an amount between `low` and `high`.
struct Retouch {
  enum class Kind { kFlipVertically, kTurnLeft, kGray, kBrightness, kContrast, kSaturation, kHue };

  Kind kind = Kind::kGray;
  float probability = 1;
  float low = 0;
  float high = 0;

  bool operator==(const Retouch&) const = default;
};

// What a pipeline config asks for, besides the mirror.
struct BoxAugmentation {
  std::vector<BoxCropRules> crops;
  std::vector<Retouch> retouches;

  bool operator==(const BoxAugmentation&) const = default;
};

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
  BoxAugmentation with_boxes{};  // Not a flag.

  bool operator==(const Augmentation&) const = default;
};

}  // namespace tic
