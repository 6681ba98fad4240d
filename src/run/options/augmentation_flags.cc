#include "data/image/auto_augment.h"
#include "run/options/shared_flags.h"

namespace tic {

FlagGroup augmentation_flags(TrainOptions& options) {
  constexpr Bounds kAreas{.low = 0, .high = 1, .excludes_low = true};
  constexpr Bounds kMagnitudes{.low = 0, .high = kGreatestMagnitude};
  Augmentation& o = options.augmentation;
  return {
      "Augmentation",
      {{"min_crop_area", number(o.min_crop_area, kAreas),
        "The least share of a picture that the random crop covers. It gives a random crop to a "
        "preprocessing that has none. Unset: 0.1 for inception, and else 0.08."},
       {"max_crop_area", number(o.max_crop_area, kAreas),
        "The greatest share, likewise. Unset: 1."},
       {"mirror", boolean(o.mirror),
        "Mirrors half of the examples, left to right. Unset: all preprocessings do but lenet and "
        "resize."},
       {"max_shift", number(o.max_shift, {.low = 0, .high = kLongestImageSide}),
        "Shifts each example by up to so many pixels along each axis, and fills in black."},
       {"auto_augment", choice(o.auto_augment, {"rand", "trivial", "none"}),
        "rand for RandAugment, trivial for TrivialAugment, or none."},
       {"rand_augment_ops", number(o.rand_augment_ops, {.low = 0, .high = 100}),
        "How many operations RandAugment draws for an example."},
       {"rand_augment_magnitude", number(o.rand_augment_magnitude, kMagnitudes),
        "Their strength, from 0 to 30 as in torchvision. timm's scale ends at 10."},
       {"rand_augment_deviation", number(o.rand_augment_deviation, kMagnitudes),
        "The standard deviation of that strength."},
       {"rand_augment_prob", number(o.rand_augment_prob, kZeroToOne),
        "The chance that each of them is applied. timm's is 0.5."},
       {"random_erase_prob", number(o.random_erase_prob, kZeroToOne),
        "The chance that a rectangle of an example, 2% to 33% of it, is painted over."},
       {"random_erase_fill", choice(o.random_erase_fill, {"mean", "noise"}),
        "What with: mean, the colour that reaches the network as zeros, or noise."},
       {"balanced_sampling", boolean(options.balanced_sampling),
        "Draws every class equally often, however many examples it has."}}};
}

}  // namespace tic
