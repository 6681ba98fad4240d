#include "data/datasets/labels_of.h"

namespace tic {

std::vector<int32_t> labels_of(const Dataset& dataset) {
  std::vector<int32_t> labels(dataset.size());
  for (int64_t index = 0; index < std::ssize(labels); ++index) {
    labels[index] = static_cast<int32_t>(dataset.label(index));
  }
  return labels;
}

}  // namespace tic
