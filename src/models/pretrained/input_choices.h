#pragma once

#include <optional>
#include <string>

#include "base/image_size.h"
#include "data/image/preprocessing.h"

namespace tic {

// How pictures were prepared for some weights. What is not known is empty.
struct InputChoices {
  std::string preprocessing_name;
  std::optional<ImageSize> image_size;
  PreprocessingChanges changes;
};

}  // namespace tic
