#pragma once

#include <string>
#include <vector>

#include "models/model_spec.h"
#include "models/pretrained/pretrained.h"

namespace tic {

// For the commands that have no dataset: from --labels_file, which names the first head's, or else
// from the checkpoint, or else numbers.
std::vector<std::string> class_names(const std::string& labels_file, const Pretrained& pretrained,
                                     const Classifier& classifier, size_t head);

}  // namespace tic
