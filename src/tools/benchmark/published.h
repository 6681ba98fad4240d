#pragma once

#include <string_view>
#include <vector>

#include "tools/benchmark/measurements.h"

namespace tic {

// A published training speed on one GPU, with another program and its own batch size.
struct PublishedFigure {
  std::string_view gpu;  // Words of the name that the driver gives it.
  std::string_view model_name;
  std::string_view precision;
  double images_per_sec;
  std::string_view source;

  bool is_comparable_with(Precision ours) const {
    constexpr std::string_view kAsPublished[] = {"fp32", "TF32", "mixed precision"};
    return precision == kAsPublished[static_cast<int>(ours)];
  }
};

// Those for this GPU and model. None, if the model was changed in a way that changes its speed.
std::vector<PublishedFigure> published_figures(const Subject& subject);

}  // namespace tic
