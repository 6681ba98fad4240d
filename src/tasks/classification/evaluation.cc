#include "tasks/classification/evaluation.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "distributed/collectives.h"
#include "tasks/classification/eval_files.h"
#include "tasks/classification/head_kind.h"
#include "tasks/classification/mistakes.h"
#include "tasks/classification/single_label/scores.h"
#include "tasks/tasks.h"

namespace tic {
namespace {

void add_metrics(const HeadMetrics& head, ReportJson& json) {
  for (const auto& [name, value] : head.metrics) json[std::string(name)] = value;
}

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
    const Metric& score = metrics().front().score();
    log_info("The {} was scored on {}", in_words(score.name),
             describe_scored_sample(score, examples(), coverage.examples_in_split - examples()));
    const int64_t trained = count_trained(coverage);
    if (trained == 0) return;
    const std::optional<double> of_others =
        heads_.front().evaluation->score_without(coverage.trained);
    log_warning("The run has trained on {} of them. {}", with_commas(trained),
                of_others ? fmt::format("The other {} score {:.4f}",
                                        with_commas(examples() - trained), *of_others)
                          : "So this says nothing of new pictures");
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
    const int64_t trained = count_trained(coverage);
    ReportJson report = {{"global_step", global_step},
                         {"examples", examples()},
                         {"bad_examples", bad_examples},
                         {"examples_in_split", coverage.examples_in_split},
                         {"left_out_as_trained", coverage.left_out_as_trained},
                         {"trained_examples", trained}};
    add_scores(/*head=*/0, report);
    const Metric& score = metrics().front().score();
    if (score.name == kAccuracy) {
      const auto [low, high] = interval_95(score.value, examples());
      report["accuracy_interval"] = {low, high};
    }
    if (const auto of_others = trained > 0
                                   ? heads_.front().evaluation->score_without(coverage.trained)
                                   : std::nullopt) {
      report[fmt::format("untrained_{}", score.name)] = *of_others;
    }
    if (heads_.size() > 1) report[std::string(kMeanScore)] = overall_score(metrics()).value;
    for (size_t k = 0; k < heads_.size() && !heads_[k].name.empty(); ++k) {
      ReportJson entry = {{"name", heads_[k].name}};
      add_scores(k, entry);
      report["heads"].push_back(std::move(entry));
    }
    return json_text(report) + "\n";
  }

  ReportJson suspects(const Dataset& split, size_t thumbnails) const override {
    ReportJson all = ReportJson::array();
    for (const Suspect& suspect : heads_.front().evaluation->suspects()) {
      const ReportJson entry = {{"file", split.location(suspect.index)},
                                {"label", suspect.label},
                                {"predicted", suspect.predicted},
                                {"probability", suspect.probability},
                                {"label_probability", suspect.label_probability}};
      all.push_back(all.size() < thumbnails ? describe_mistake(split, suspect.index, entry)
                                            : entry);
    }
    return all;
  }

  void write_files(const fs::path& folder, const Dataset& split,
                   int64_t global_step) const override {
    const Activity activity("writing the evaluation's files to", folder.native());
    ReportJson file = {{"global_step", global_step},
                       {"split", split.info().split},
                       {"examples_in_split", split.size()},
                       {"examples", examples()},
                       {"bad_examples", bad_examples}};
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

  void add_scores(size_t head, ReportJson& json) const {
    add_metrics(metrics()[head], json);
    json["per_class"] = heads_[head].evaluation->per_class();
  }

  int64_t count_trained(const Coverage& coverage) const {
    return std::ranges::count_if(scored_, [&](int64_t index) {
      return std::ranges::binary_search(coverage.trained, index);
    });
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
  std::string text = unscored > 0 ? with_commas(scored) + " of " : "";
  text += count_of(scored + unscored, "picture");
  if (score.name != kAccuracy) return text;
  const auto [low, high] = interval_95(score.value, scored);
  return fmt::format("{}; the 95% interval is {:.4f} to {:.4f}", text, low, high);
}

}  // namespace tic
