#include "tasks/classification/evaluation.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "distributed/collectives.h"
#include "tasks/classification/head_kind.h"
#include "tasks/classification/single_label/scores.h"
#include "tasks/coverage.h"
#include "tasks/eval_files.h"
#include "tasks/mistakes.h"

namespace tic {
namespace {

class ClassificationEvaluation final : public Evaluation {
 public:
  ClassificationEvaluation(const ModelSpec& spec, std::vector<ClassIds> classes) {
    heads_.reserve(spec.heads());
    for (size_t k = 0; k < spec.heads(); ++k) {
      heads_.push_back({spec.head(k).name, std::move(classes[k].of_dataset_class),
                        kind_of_head(spec, k).start_evaluation(std::move(classes[k].names))});
    }
  }

  void add(int64_t index, const HeadOutputs& outputs, const Batch& batch, int64_t row) override {
    for (size_t k = 0; k < heads_.size(); ++k) {
      std::vector<int32_t> labels =
          class_ids_in(row_view(batch.targets.at(label_target_name(k)), row));
      for (int32_t& label : labels) label = heads_[k].id_of_dataset_class[label];
      heads_[k].evaluation->add(index, outputs[k], labels);
    }
    scored_.push_back(index);
  }

  void gather(const Cluster& cluster) override {
    scored_ = concatenate_over_workers(cluster, std::move(scored_));
    for (const ScoredHead& head : heads_) head.evaluation->gather(cluster);
  }

  int64_t examples() const override { return std::ssize(scored_); }

  const std::vector<HeadMetrics>& metrics() const override {
    while (metrics_.size() < heads_.size()) {
      const ScoredHead& head = heads_[metrics_.size()];
      metrics_.push_back({head.name, head.evaluation->metrics()});
    }
    return metrics_;
  }

  void log_coverage(const Coverage& coverage) const override {
    log_sample(*this,
               describe_scored_sample(metrics().front().score(), examples(),
                                      coverage.examples_in_split - examples()),
               trained_part(coverage));
  }

  // Slim's lines, which have no loss, and print floats in their shortest form.
  std::string text_report() const override {
    std::string lines;
    for (const auto& [tag, value] : summaries_of(metrics())) {
      if (tag.ends_with("/Loss")) continue;
      lines += fmt::format("{}[{}]\n", tag, static_cast<float>(std::get<double>(value)));
    }
    return lines;
  }

  std::string json_report(const Coverage& coverage, int64_t global_step) const override {
    ReportJson report = start_json_report(*this, coverage, trained_part(coverage), global_step);
    report["per_class"] = heads_.front().evaluation->per_class();
    const Metric& score = metrics().front().score();
    if (score.name == kAccuracy) {
      const auto [low, high] = interval_95(score.value, examples());
      report["accuracy_interval"] = {low, high};
    }
    if (heads_.size() > 1) report[std::string(kMeanScore)] = overall_score(metrics()).value;
    for (size_t k = 0; k < heads_.size() && !heads_[k].name.empty(); ++k) {
      ReportJson entry = {{"name", heads_[k].name}};
      add_metrics(metrics()[k], entry);
      entry["per_class"] = heads_[k].evaluation->per_class();
      report["heads"].push_back(std::move(entry));
    }
    return json_text(report) + "\n";
  }

  ReportJson suspects(const Dataset& split, size_t thumbnails) const override {
    return describe_suspects(heads_.front().evaluation->suspects(), split, thumbnails);
  }

  void write_files(const fs::path& folder, const Dataset& split,
                   int64_t global_step) const override {
    const Activity activity("writing the evaluation's files to", folder.native());
    ReportJson file = start_evaluation_file(*this, split, global_step);
    std::vector<HeadTables> tables(heads_.size());
    for (size_t k = 0; k < heads_.size(); ++k) {
      ReportJson entry = {{"name", heads_[k].name}};
      add_metrics(metrics()[k], entry);
      heads_[k].evaluation->add_to_report(split, entry);
      file["heads"].push_back(std::move(entry));
      tables[k] = {heads_[k].name, heads_[k].evaluation->tables(split)};
    }
    write_eval_files(folder, tables, json_text(file) + "\n");
  }

 private:
  struct ScoredHead {
    std::string name;
    std::vector<int> id_of_dataset_class;
    std::unique_ptr<HeadEvaluation> evaluation;
  };

  TrainedPart trained_part(const Coverage& coverage) const {
    const int64_t trained = std::ranges::count_if(scored_, [&](int64_t index) {
      return std::ranges::binary_search(coverage.trained, index);
    });
    if (trained == 0) return {};
    return {trained, heads_.front().evaluation->score_without(coverage.trained)};
  }

  std::vector<ScoredHead> heads_;
  Indices scored_;
  mutable std::vector<HeadMetrics> metrics_;  // Computed once, as ranking takes time.
};

}  // namespace

std::unique_ptr<Evaluation> start_classification_evaluation(const ModelSpec& spec,
                                                            std::vector<ClassIds> classes) {
  return std::make_unique<ClassificationEvaluation>(spec, std::move(classes));
}

std::string describe_scored_sample(const Metric& score, int64_t scored, int64_t unscored) {
  std::string text = describe_count(scored, unscored);
  if (score.name != kAccuracy) return text;
  const auto [low, high] = interval_95(score.value, scored);
  return fmt::format("{}; the 95% interval is {:.4f} to {:.4f}", text, low, high);
}

}  // namespace tic
