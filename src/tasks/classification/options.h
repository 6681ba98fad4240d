#pragma once

#include <string>
#include <vector>

namespace tic {

// Mixup and CutMix. Each alpha is that of a beta distribution. Zero turns its method off.
struct MixingOptions {
  double mixup_alpha = 0;
  double cutmix_alpha = 0;
  double probability = 1;  // That a pair is mixed at all.
  std::string mode = "pair";

  bool is_on() const { return (mixup_alpha > 0 || cutmix_alpha > 0) && probability > 0; }
  bool operator==(const MixingOptions&) const = default;
};

// Each field is a flag.
struct ClassificationOptions {
  std::string loss = "softmax";
  double sigmoid_target_threshold = 0;  // Zero: none.
  double label_smoothing = 0;
  MixingOptions mixing;
  std::string class_weights;  // Of the first head.

  bool operator==(const ClassificationOptions&) const = default;
};

std::vector<std::string> loss_names();

}  // namespace tic
