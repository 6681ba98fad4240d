#pragma once

#include "base/random.h"
#include "data/image/augmentation.h"
#include "data/image/auto_augment.h"
#include "data/image/preprocessing.h"
#include "data/image/random_erasing.h"

namespace tic {

// All that the host does to a training example at random, apart from drawing its jitter.
class Augmenter {
 public:
  // Fails if the flags name nothing known, or contradict each other.
  Augmenter(const Augmentation& augmentation, const Preprocessing& preprocessing);

  // The crop and the mirror, which come before decoding.
  Framing frame(Size picture, Size output, Random& random) const;

  // What follows resizing, in this order: the shift, --auto_augment and erasing.
  void retouch(const Canvas& canvas, Random& random) const;

 private:
  Augmentation augmentation_;
  Preprocessing preprocessing_;
  AutoAugment auto_augment_;
  EraseFill erase_fill_;
};

}  // namespace tic
