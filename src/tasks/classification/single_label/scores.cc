#include "tasks/classification/single_label/scores.h"

#include <algorithm>
#include <cmath>

namespace tic {

TopPrediction Scores::add(std::span<const float> logits, int label) {
  const auto first_largest = std::ranges::max_element(logits);
  const auto predicted = static_cast<int32_t>(first_largest - logits.begin());
  for (Tally* tally : {&overall_, &per_class_.at(label)}) {
    ++tally->examples;
    if (predicted == label) ++tally->correct;
  }

  const float own = logits[label];
  if (std::ranges::count_if(logits, [&](float other) { return other > own; }) < 5) ++in_top_5_;

  double total = 0;
  for (const double logit : logits) total += std::exp(logit - *first_largest);
  loss_sum_ += std::log(total) + *first_largest - own;
  return {.id = predicted,
          .probability = static_cast<float>(1 / total),
          .label_probability = static_cast<float>(std::exp(double{own} - *first_largest) / total)};
}

std::vector<double> Scores::sums() const {
  std::vector<double> sums = {loss_sum_, static_cast<double>(in_top_5_)};
  for (const Tally& tally : per_class_) {
    sums.push_back(tally.examples);
    sums.push_back(tally.correct);
  }
  return sums;
}

void Scores::set_sums(std::span<const double> sums) {
  auto next = sums.begin();
  loss_sum_ = *next++;
  in_top_5_ = std::llround(*next++);
  overall_ = {};
  for (Tally& tally : per_class_) {
    overall_.examples += tally.examples = std::llround(*next++);
    overall_.correct += tally.correct = std::llround(*next++);
  }
}

Interval interval_95(double accuracy, int64_t examples) {
  constexpr double kZ = 1.959964;
  const double spread = kZ * kZ / examples;
  const double centre = (accuracy + spread / 2) / (1 + spread);
  const double half =
      std::sqrt(spread * accuracy * (1 - accuracy) + spread * spread / 4) / (1 + spread);
  return {std::max(centre - half, 0.0), std::min(centre + half, 1.0)};
}

}  // namespace tic
