#include "tasks/classification/multi_label/tag_evaluation.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "io/text/csv.h"
#include "tasks/classification/multi_label/tag_scores.h"
#include "tasks/eval_files.h"
#include "tasks/mistakes.h"

namespace tic {
namespace {

struct TagMistake {
  int64_t row;
  int64_t tag;
  float confidence;  // The size of the logit.
};

// At most one for each example.
std::vector<TagMistake> most_confident_tag_mistakes(const TagScores& scores, size_t most) {
  std::vector<TagMistake> mistakes;
  for (int64_t row = 0; row < scores.rows(); ++row) {
    std::optional<TagMistake> worst;
    for (int64_t tag = 0; tag < scores.tags(); ++tag) {
      const float logit = scores.logit(row, tag);
      if (is_predicted(logit) == scores.is_true(row, tag)) continue;
      if (!worst || std::abs(logit) > worst->confidence) worst = {row, tag, std::abs(logit)};
    }
    if (worst) mistakes.push_back(*worst);
  }
  std::ranges::stable_sort(mistakes, std::greater(), &TagMistake::confidence);
  mistakes.resize(std::min(mistakes.size(), most));
  return mistakes;
}

class TagEvaluation final : public HeadEvaluation {
 public:
  explicit TagEvaluation(std::vector<std::string> names)
      : names_(std::move(names)), scores_(std::ssize(names_)) {}

  void add(int64_t index, std::span<const float> logits,
           const std::vector<int32_t>& labels) override {
    scores_.add(index, logits, labels);
  }

  void gather(const Cluster& cluster) override { scores_.gather(cluster); }

  // Precision, recall and F1 count all tags together, which is micro-averaging.
  std::vector<Metric> metrics() const override {
    const std::optional<double> mean = scores_.mean_average_precision();
    if (!mean) {
      fail(
          "none of the {} that were scored has a tag, so there is no average precision. Check the "
          "split's labels",
          count_of(scores_.rows(), "example"));
    }
    ClassCounts all;
    for (const ClassCounts& tag : scores_.counts()) {
      all = {all.examples + tag.examples, all.predictions + tag.predictions,
             all.correct + tag.correct};
    }
    return {{kMeanAveragePrecision, *mean},
            {"precision", all.precision().value_or(0)},
            {"recall", *all.recall()},
            {"f1", *all.f1()},
            {"loss", scores_.loss()}};
  }

  std::optional<double> score_without(const Indices& left_out) const override {
    return scores_.without(left_out).mean_average_precision();
  }

  ReportJson per_class() const override {
    ReportJson all;
    for (int64_t id = 0; const ClassCounts& counts : scores_.counts()) {
      all.push_back({{"id", id},
                     {"name", names_[id]},
                     {"examples", counts.examples},
                     {"average_precision", or_null(scores_.average_precision(id))},
                     {"precision", or_null(counts.precision())},
                     {"recall", or_null(counts.recall())},
                     {"f1", or_null(counts.f1())}});
      ++id;
    }
    return all;
  }

  std::vector<Suspect> suspects() const override {
    std::vector<Suspect> all;
    for (const auto& [row, tag, confidence] :
         most_confident_tag_mistakes(scores_, scores_.rows())) {
      Suspect suspect{scores_.index(row), names_[tag], "not " + names_[tag], sigmoid(confidence),
                      sigmoid(-confidence)};
      if (!scores_.is_true(row, tag)) std::swap(suspect.label, suspect.predicted);
      all.push_back(std::move(suspect));
    }
    return all;
  }

  void add_to_report(const Dataset& split, ReportJson& entry) const override {
    entry["classes"] = per_class();
    entry["mistakes"] = ReportJson::array();
    for (const auto& [row, tag, confidence] :
         most_confident_tag_mistakes(scores_, kMistakesInReport)) {
      entry["mistakes"].push_back(
          describe_mistake(split, scores_.index(row),
                           {{"tag", tag},
                            {"is_labelled", scores_.is_true(row, tag)},
                            {"probability", sigmoid(scores_.logit(row, tag))}}));
    }
  }

  std::map<std::string_view, std::string> tables(const Dataset& split) const override {
    return {{"per_class", per_tag_table()}, {"predictions", tags_table(split)}};
  }

 private:
  std::string per_tag_table() const {
    std::string table(kPerTagHeader);
    for (int64_t id = 0; const ClassCounts& counts : scores_.counts()) {
      table += fmt::format("{},{},{},{},{},{},{},{},{}\n", id, csv_text(names_[id]),
                           counts.examples, counts.predictions, counts.correct,
                           ratio_cell(counts.precision()), ratio_cell(counts.recall()),
                           ratio_cell(counts.f1()), ratio_cell(scores_.average_precision(id)));
      ++id;
    }
    return table;
  }

  std::string tags_table(const Dataset& split) const {
    std::string table(kTagPredictionsHeader);
    for (int64_t row = 0; row < scores_.rows(); ++row) {
      std::vector<std::string> labels;
      std::vector<std::string> predicted;
      for (int64_t tag = 0; tag < scores_.tags(); ++tag) {
        if (scores_.is_true(row, tag)) labels.push_back(names_[tag]);
        if (is_predicted(scores_.logit(row, tag))) predicted.push_back(names_[tag]);
      }
      table += fmt::format("{},{},{},{},{:d}\n", scores_.index(row),
                           csv_text(split.location(scores_.index(row))),
                           csv_text(join(labels, kBetweenTags)),
                           csv_text(join(predicted, kBetweenTags)), labels == predicted);
    }
    return table;
  }

  std::vector<std::string> names_;
  TagScores scores_;
};

}  // namespace

std::unique_ptr<HeadEvaluation> start_tag_evaluation(std::vector<std::string> tag_names) {
  return std::make_unique<TagEvaluation>(std::move(tag_names));
}

}  // namespace tic
