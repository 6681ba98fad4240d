#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "run/options/options.h"

namespace tic {

// A checkpoint's logits for each picture, with the checkpoint opened as `eval` opens it.
std::vector<std::vector<float>> logits_of(const std::string& checkpoint_path,
                                          const std::vector<fs::path>& pictures,
                                          CommonOptions options = {}, bool use_averages = false);

}  // namespace tic
