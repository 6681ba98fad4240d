#include "models/pretrained/slim_downloads.h"

#include <fmt/core.h>

#include "models/pretrained/patterns.h"

namespace tic {

std::optional<InputChoices> input_of_slims_download(const fs::path& prefix) {
  const std::string name = prefix.filename();
  if (matches_pattern(name, "resnet_v2_*.ckpt")) return InputChoices{"inception", 299};
  for (const int size : {96, 128, 160, 192, 224}) {
    if (matches_pattern(name, fmt::format("mobilenet_v[12]_*_{}.ckpt", size).c_str())) {
      return InputChoices{"inception", size};
    }
  }
  return std::nullopt;
}

}  // namespace tic
