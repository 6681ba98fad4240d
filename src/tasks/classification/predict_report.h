#pragma once

#include <string>
#include <vector>

#include "inference/evaluator.h"
#include "run/options/options.h"

namespace tic {

struct HeadClasses {
  std::string head;  // Empty for a built-in model.
  std::vector<std::string> names;
};

// Turns logits into text, JSON lines or CSV, as the options ask. They must outlive it.
class PredictionReport {
 public:
  PredictionReport(const PredictOptions& options, std::vector<HeadClasses> heads);

  std::string header() const;
  // The logits are finite.
  std::string entry(const std::string& file, const HeadLogits& logits) const;

 private:
  size_t top_k(size_t head) const;

  const PredictOptions& options_;
  std::vector<HeadClasses> heads_;
};

}  // namespace tic
