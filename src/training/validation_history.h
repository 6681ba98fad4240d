#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tic {

struct HeadMetrics {
  std::string name;  // Empty for a built-in model.
  double accuracy = 0;
  double recall_5 = 0;
  double loss = 0;
};

struct ValidationMetrics {
  int64_t step = 0;
  double epoch = 0;
  int64_t examples = 0;
  std::vector<HeadMetrics> heads;  // The first decides which checkpoint is the best.
  bool is_best = false;            // So far.
};

// All that a run remembers of its validations.
struct ValidationHistory {
  int64_t last_step = -1;
  int64_t best_step = -1;
  double best_accuracy = -1;
  double best_loss = 0;
  int since_best = 0;  // Validations.

  // Returns whether it is the best so far. A small split has many ties, which the loss settles.
  bool add(int64_t step, double accuracy, double loss) {
    last_step = step;
    if (accuracy < best_accuracy || (accuracy == best_accuracy && loss >= best_loss)) {
      ++since_best;
      return false;
    }
    best_step = step;
    best_accuracy = accuracy;
    best_loss = loss;
    since_best = 0;
    return true;
  }
};

}  // namespace tic
