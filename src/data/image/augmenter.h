#pragma once

#include "base/random.h"
#include "data/image/augmentation.h"
#include "data/image/auto_augment.h"
#include "data/image/labelled_box.h"
#include "data/image/preprocessing.h"
#include "data/image/random_erasing.h"

namespace tic {

// All that the host does to a training example at random.
class Augmenter {
 public:
  // Fails if the flags name nothing known, or contradict each other.
  Augmenter(const Augmentation& augmentation, const Preprocessing& preprocessing);

  // The colour changes that the device makes.
  formulas::Jitter jitter(Random& random) const;

  Interpolation interpolation(Random& random) const;

  // The crop and the mirror, which come before decoding.
  Framing frame(Size picture, Size output, Random& random) const;

  // Likewise for a picture with boxes, which then are those of the output.
  Framing frame(Size picture, Size output, LabelledBoxes& boxes, Random& random) const;
  // What follows resizing, in this order: a pipeline config's changes, the shift, --chroma_jitter,
  // --auto_augment and erasing.
  void retouch(const Canvas& canvas, Random& random, std::span<LabelledBox> boxes = {}) const;
  bool retouches() const;  // Whether any of those is asked for.

 private:
  bool mirrors(Random& random) const;
  void auto_augment(const Canvas& canvas, Random& random) const;

  Augmentation augmentation_;
  Preprocessing preprocessing_;
  AutoAugment auto_augment_;
  EraseFill erase_fill_;
};

// Fails for what would move a picture's pixels and leave its boxes behind.
void check_suits_boxes(const Augmentation& augmentation, Size output);

}  // namespace tic
