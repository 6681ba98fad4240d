#pragma once

#include <cstdint>
#include <vector>

#include "tasks/classification/class_counts.h"
#include "tasks/classification/single_label/scores.h"

namespace tic {

// How often each class was taken for each other. It is sparse, so any number of classes fits.
class Confusion {
 public:
  struct Cell {
    int label;
    int predicted;
    int64_t count;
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
