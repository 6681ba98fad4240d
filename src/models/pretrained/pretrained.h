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
  InputChoices input;
  std::string scaling_mismatch;  // Says so, if no preprocessing has its mean and deviation.
  bool is_multi_label = false;   // By its config.json.
  ClassNames class_names;        // For each head, once the model is known.
};

// Takes all that --checkpoint_path does, and downloads what it must.
Pretrained open_pretrained(const std::string& checkpoint_path);

}  // namespace tic
