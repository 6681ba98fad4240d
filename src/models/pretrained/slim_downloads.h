#pragma once

#include <optional>

#include "base/files.h"
#include "models/pretrained/input_choices.h"

namespace tic {

// Some of Slim's published checkpoints were not trained with their model's defaults, and only the
// names of their files say so. Nothing, for any other name.
std::optional<InputChoices> input_of_slims_download(const fs::path& prefix);

}  // namespace tic
