// A head that picks one class for each picture.

#include <algorithm>
#include <cmath>
#include <utility>

#include "distributed/collectives.h"
#include "graph/ops/loss.h"
#include "tasks/classification/head_kind.h"
#include "tasks/classification/single_label/eval_tables.h"
#include "tasks/classification/single_label/report_entry.h"

namespace tic {
namespace {

// 8 MB of cells. ImageNet-21k's would take a gigabyte, nearly all of it zeros.
constexpr size_t kMaxClassesInMatrix = 2'000;

class SingleLabelEvaluation final : public HeadEvaluation {
 public:
  explicit SingleLabelEvaluation(const std::vector<std::string>& class_names)
      : head_{class_names, Scores(static_cast<int>(class_names.size()))} {}

  void add(int64_t index, std::span<const float> logits,
           const std::vector<int32_t>& labels) override {
    ensure(labels.size() == 1, "a single-label head is scored on single labels");
    head_.examples.push_back({index, labels.front(), head_.scores.add(logits, labels.front())});
  }

  void gather(const Cluster& cluster) override {
    head_.scores.set_sums(all_reduce_sum(cluster, head_.scores.sums()));
    head_.examples = concatenate_over_workers(cluster, std::move(head_.examples));
    std::ranges::sort(head_.examples, {}, &ScoredExample::index);
  }

  std::vector<Metric> metrics() const override {
    const Scores& scores = head_.scores;
    return {{kAccuracy, scores.overall().accuracy()},
            {"recall_5", scores.recall_5()},
            {"loss", scores.loss()}};
  }

  std::optional<double> score_without(const Indices& left_out) const override {
    Scores::Tally tally;
    for (const ScoredExample& example : head_.examples) {
      if (std::ranges::binary_search(left_out, example.index)) continue;
      ++tally.examples;
      tally.correct += example.is_correct() ? 1 : 0;
    }
    return ClassCounts::ratio(tally.correct, tally.examples);
  }

  ReportJson per_class() const override {
    ReportJson all;
    for (size_t id = 0; const Scores::Tally& tally : head_.scores.per_class()) {
      all.push_back({{"id", id},
                     {"name", head_.class_names[id]},
                     {"examples", tally.examples},
                     {"accuracy", or_null(ClassCounts::ratio(tally.correct, tally.examples))}});
      ++id;
    }
    return all;
  }

  std::vector<Suspect> suspects() const override {
    std::vector<Suspect> all;
    for (const auto& [index, label, predicted] : head_.examples) {
      if (predicted.id == label) continue;
      all.push_back({index, head_.class_names[label], head_.class_names[predicted.id],
                     predicted.probability, predicted.label_probability});
    }
    std::ranges::stable_sort(all, {}, &Suspect::label_probability);
    return all;
  }

  void add_to_report(const Dataset& split, ReportJson& entry) const override {
    add_report_entry(head_, split, entry);
  }

  std::map<std::string_view, std::string> tables(const Dataset& split) const override {
    const Confusion confusion(head_);
    std::map<std::string_view, std::string> all = {
        {"per_class", per_class_table(head_, confusion)},
        {"confused_pairs", confused_pairs_table(head_, confusion)},
        {"predictions", predictions_table(head_, split)}};
    if (head_.class_names.size() <= kMaxClassesInMatrix)
      all["confusion_matrix"] = confusion_matrix_table(head_, confusion);
    return all;
  }

 private:
  HeadScores head_;
};

class SingleLabel final : public HeadKind {
 public:
  Value add_targets(Graph& graph, const TargetSpec& spec) const override {
    const Value labels = graph.input(spec.name, {DType::kInt32, {spec.batch_size}});
    return emit(SmoothTargets{spec.classes, spec.smoothing}, {labels});
  }

  Tensor target_input(const Tensor& of_batch, const TargetSpec& /*spec*/) const override {
    return of_batch;
  }

  std::string_view loss_name(const ClassificationOptions& options) const override {
    return options.loss;
  }

  std::unique_ptr<HeadEvaluation> start_evaluation(
      std::vector<std::string> class_names) const override {
    return std::make_unique<SingleLabelEvaluation>(class_names);
  }

  std::string_view activation() const override { return "softmax"; }

  std::vector<float> probabilities(std::span<const float> logits) const override {
    const double largest = std::ranges::max(logits);
    double total = 0;
    for (const float logit : logits) total += std::exp(logit - largest);
    std::vector<float> all(logits.size());
    std::ranges::transform(logits, all.begin(), [&](float logit) {
      return static_cast<float>(std::exp(logit - largest) / total);
    });
    return all;
  }

  std::optional<size_t> count_tags(std::span<const float> /*logits*/) const override {
    return std::nullopt;
  }
};

}  // namespace

const HeadKind& single_label_kind() {
  static const SingleLabel kind;
  return kind;
}

}  // namespace tic
