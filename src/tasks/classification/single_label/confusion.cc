#include "tasks/classification/single_label/confusion.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace tic {

Confusion::Confusion(const HeadScores& head) : classes_(head.class_names.size()) {
  std::map<std::pair<int, int>, int64_t> counts;
  for (const ScoredExample& example : head.examples) {
    ++counts[{example.label, example.predicted.id}];
    ++classes_.at(example.label).examples;
    ++classes_.at(example.predicted.id).predictions;
    if (example.is_correct()) ++classes_[example.label].correct;
  }
  for (const auto& [place, count] : counts) cells_.push_back({place.first, place.second, count});
}

std::vector<Confusion::Cell> Confusion::confused_pairs() const {
  std::vector<Cell> pairs = cells_;
  std::erase_if(pairs, [](const Cell& cell) { return cell.label == cell.predicted; });
  std::ranges::stable_sort(pairs, std::greater(), &Cell::count);
  return pairs;
}

}  // namespace tic
