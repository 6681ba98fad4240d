#pragma once

#include "data/datasets/dataset.h"
#include "io/text/json.h"

namespace tic {

constexpr size_t kMistakesInReport = 24;

// An entry of the report's list of mistakes: where the example is, `details`, and its thumbnail.
ReportJson describe_mistake(const Dataset& split, int64_t index, const ReportJson& details);

// An example whose label the model contradicts.
struct Suspect {
  int64_t index;
  std::string label;  // For one wrong tag, it or `predicted` is "not" and the tag.
  std::string predicted;
  double probability;  // Of the prediction.
  double label_probability;
};

// For Evaluation::suspects.
ReportJson describe_suspects(const std::vector<Suspect>& suspects, const Dataset& split,
                             size_t thumbnails);

}  // namespace tic
