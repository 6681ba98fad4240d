#pragma once

#include <string>
#include <utility>
#include <vector>

#include "data/datasets/dataset.h"
#include "io/pictures/encode_picture.h"
#include "tasks/classification/single_label/scores.h"

namespace tic {

struct MadeExample {
  int label;
  int guess;
  float margin = 1;  // Of the guess's logit over the others.
};

inline HeadScores made_head(const std::vector<std::string>& names,
                            const std::vector<MadeExample>& examples) {
  HeadScores head{.class_names = names, .scores = Scores(static_cast<int>(names.size()))};
  for (int64_t index = 0; const auto& [label, guess, margin] : examples) {
    std::vector<float> logits(names.size());
    logits[guess] = margin;
    head.examples.push_back({index++, label, head.scores.add(logits, label)});
  }
  return head;
}

// Flat gray pictures, whose level is 10 times their index. Example 0 is unreadable.
class MadePictures : public Dataset {
 public:
  MadePictures(std::string folder, Size picture) : folder_(std::move(folder)), picture_(picture) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return 100'000; }
  std::string location(int64_t index) const override {
    return fmt::format("{}/{}.png", folder_, index);
  }
  EncodedExample read(int64_t index) const override {
    if (index == 0) fail("{} is gone", location(index));
    const std::vector<uint8_t> levels(picture_.area(), static_cast<uint8_t>(10 * index));
    return {.bytes = encode_png(levels, picture_, 1)};
  }

 private:
  DatasetInfo info_{.split = "test"};
  std::string folder_;
  Size picture_;
};

}  // namespace tic
