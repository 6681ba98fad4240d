#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tasks/classification/scores.h"

namespace tic {

// How often each class was taken for each other. It is sparse, so any number of classes fits.
class Confusion {
 public:
  struct Cell {
    int label;
    int predicted;
    int64_t count;
  };

  // A ratio whose denominator is zero is nullopt.
  struct ClassCounts {
    int64_t examples = 0;
    int64_t predictions = 0;
    int64_t correct = 0;

    std::optional<double> precision() const;
    std::optional<double> recall() const;
    std::optional<double> f1() const;
  };

  explicit Confusion(const HeadScores& head);

  const std::vector<Cell>& cells() const { return cells_; }  // Row by row, without the zeros.
  const std::vector<ClassCounts>& classes() const { return classes_; }
  std::vector<Cell> confused_pairs() const;  // The cells off the diagonal, the largest first.

 private:
  std::vector<Cell> cells_;
  std::vector<ClassCounts> classes_;
};

}  // namespace tic
