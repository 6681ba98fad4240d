#pragma once

#include <string>
#include <vector>

#include "io/checkpoints/checkpoint.h"
#include "models/pretrained/input_choices.h"

namespace tic {

// A checkpoint of any origin, and what it says about itself. Whatever it leaves out is empty.
struct Pretrained {
  CheckpointReader checkpoint;  // Under our names, and in our layouts.
  bool is_imported = false;     // From PyTorch's.
  InputChoices input;
  std::string scaling_mismatch;  // Says so, if no preprocessing has its mean and deviation.
  std::vector<std::string> class_names;
  std::vector<std::vector<std::string>> other_class_names;  // For a model file's other heads.

  const std::vector<std::string>& names_of_head(size_t head) const {
    return head == 0 ? class_names : other_class_names.at(head - 1);
  }
};

// Takes all that --checkpoint_path does, and downloads what it must.
Pretrained open_pretrained(const std::string& checkpoint_path);

}  // namespace tic
