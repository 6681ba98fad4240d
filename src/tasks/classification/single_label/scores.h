#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tic {

// What a head made of one example. The probabilities are the softmax of its logits.
struct TopPrediction {
  int32_t id = 0;
  float probability = 0;
  float label_probability = 0;
};

// What an evaluation counts. Ties are settled as in Slim.
class Scores {
 public:
  struct Tally {
    int64_t examples = 0;
    int64_t correct = 0;

    double accuracy() const { return static_cast<double>(correct) / examples; }
  };

  explicit Scores(int classes) : per_class_(classes) {}

  TopPrediction add(std::span<const float> logits, int label);

  const Tally& overall() const { return overall_; }
  const std::vector<Tally>& per_class() const { return per_class_; }
  double recall_5() const { return static_cast<double>(in_top_5_) / overall_.examples; }
  // The mean cross-entropy, with no smoothing and no weight decay.
  double loss() const { return loss_sum_ / overall_.examples; }

  // All that it has counted, as numbers that add up over the parts of a dataset.
  std::vector<double> sums() const;
  void set_sums(std::span<const double> sums);

 private:
  Tally overall_;
  std::vector<Tally> per_class_;
  int64_t in_top_5_ = 0;
  double loss_sum_ = 0;
};

struct ScoredExample {
  int64_t index = 0;  // In the dataset.
  int32_t label = 0;
  TopPrediction predicted;

  bool is_correct() const { return predicted.id == label; }
};

struct HeadScores {
  std::vector<std::string> class_names;
  Scores scores;
  std::vector<ScoredExample> examples;  // By index, without the bad ones.
};

struct Interval {
  double low;
  double high;
};

// Wilson's, for an accuracy on so many examples.
Interval interval_95(double accuracy, int64_t examples);

}  // namespace tic
