// A head that gives each picture any number of tags, each by a sigmoid of its own.

#include <algorithm>
#include <utility>

#include "tasks/classification/multi_label/tag_evaluation.h"
#include "tasks/classification/multi_label/tag_scores.h"

namespace tic {
namespace {

class MultiLabel final : public HeadKind {
 public:
  Value add_targets(Graph& graph, const TargetSpec& spec) const override {
    return graph.input(spec.name, floats({spec.batch_size, spec.classes}));
  }

  // Each tag is a choice between two, so smoothing moves both towards a half.
  Tensor target_input(const Tensor& of_batch, const TargetSpec& spec) const override {
    const Tensor targets = Tensor::zeros(floats({spec.batch_size, spec.classes}));
    const std::span<float> values = targets.values<float>();
    std::ranges::fill(values, spec.smoothing / 2);
    for (int64_t row = 0; row < spec.batch_size; ++row) {
      for (const int32_t tag : class_ids_in(row_view(of_batch, row)))
        values[row * spec.classes + tag] = 1 - spec.smoothing / 2;
    }
    return targets;
  }

  std::string_view loss_name(const ClassificationOptions& /*options*/) const override {
    return "sigmoid";
  }

  std::unique_ptr<HeadEvaluation> start_evaluation(
      std::vector<std::string> class_names) const override {
    return start_tag_evaluation(std::move(class_names));
  }

  std::string_view activation() const override { return "sigmoid"; }

  std::vector<float> probabilities(std::span<const float> logits) const override {
    std::vector<float> all(logits.size());
    std::ranges::transform(logits, all.begin(),
                           [](float logit) { return static_cast<float>(sigmoid(logit)); });
    return all;
  }

  std::optional<size_t> count_tags(std::span<const float> logits) const override {
    return std::ranges::count_if(logits, is_predicted);
  }
};

}  // namespace

const HeadKind& multi_label_kind() {
  static const MultiLabel kind;
  return kind;
}

}  // namespace tic
