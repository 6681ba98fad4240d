#pragma once

#include <optional>
#include <string>

#include "input/preprocessing.h"
#include "tensor/image_size.h"

namespace tic {

// How pictures were prepared for some weights. What is not known is empty.
struct InputChoices {
  std::string preprocessing_name;
  std::optional<ImageSize> image_size;
  PreprocessingChanges changes;
};

}  // namespace tic
