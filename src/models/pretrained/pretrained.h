#pragma once

#include <string>
#include <vector>

#include "io/checkpoints/checkpoint.h"
#include "models/model.h"
#include "models/pretrained/input_choices.h"

namespace tic {

// A checkpoint of any origin, and what it says about itself. Whatever it leaves out is empty.
struct Pretrained {
  CheckpointReader checkpoint;  // Under our names, and in our layouts.
  bool is_imported = false;     // From PyTorch's.
  std::string hub_commit;       // hf://owner/name@commit, if it is from the Hub.
  InputChoices input;
  std::string input_mismatch;  // Says what `input` cannot repeat of its preprocessing.
  std::vector<std::string> wrappers_tensors;  // Those beside the network, which are not imported.
  bool is_multi_label = false;                // By its config.json.
  bool is_regression = false;                 // Likewise.

  // These are set once the model is known.
  ClassNames class_names;  // For each head.
  // The heads whose one logit decides between two classes. They may have the names of both, or only
  // that of the positive one.
  std::vector<size_t> binary_heads;
};

enum class CheckpointUse {
  kAsTrained,  // To score or resume.
  kToFineTune,
};

// Takes all that --checkpoint_path does, and downloads what it must. To fine-tune, it takes timm's
// ways where transformers' differ only by a rounding, so that the result can be exported to timm.
// A detector's trunk is trained whole, and so may start from a network that pads otherwise.
Pretrained open_pretrained(const std::string& checkpoint_path,
                           CheckpointUse use = CheckpointUse::kAsTrained,
                           bool may_pad_otherwise = false);

}  // namespace tic
