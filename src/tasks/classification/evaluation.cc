#include "tasks/classification/evaluation.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "distributed/collectives.h"
#include "io/text/json.h"
#include "tasks/classification/eval_files.h"
#include "tasks/classification/scores.h"

namespace tic {
namespace {

void add_scores(const HeadScores& head, ReportJson& json) {
  json["accuracy"] = head.scores.overall().accuracy();
  json["recall_5"] = head.scores.recall_5();
  json["loss"] = head.scores.loss();
  for (size_t id = 0; id < head.class_names.size(); ++id) {
    const Scores::Tally& tally = head.scores.per_class()[id];
    json["per_class"].push_back(
        {{"id", id},
         {"name", head.class_names[id]},
         {"examples", tally.examples},
         {"accuracy", tally.examples > 0 ? ReportJson(tally.accuracy()) : ReportJson()}});
  }
}

std::vector<ScoredExample> examples_of_all(const Cluster& cluster,
                                           const std::vector<ScoredExample>& own) {
  constexpr size_t kBytes = sizeof(ScoredExample);
  std::vector<ScoredExample> all;
  for (const std::string& theirs :
       cluster.all_gather({reinterpret_cast<const char*>(own.data()), own.size() * kBytes})) {
    for (size_t at = 0; at < theirs.size(); at += kBytes) {
      std::memcpy(&all.emplace_back(), &theirs[at], kBytes);
    }
  }
  std::ranges::sort(all, {}, &ScoredExample::index);
  return all;
}

// Of the examples that the run has not trained on.
Scores::Tally untrained_tally(const HeadScores& head, const Coverage& coverage) {
  Scores::Tally tally;
  for (const ScoredExample& example : head.examples) {
    if (std::ranges::binary_search(coverage.trained, example.index)) continue;
    ++tally.examples;
    tally.correct += example.is_correct() ? 1 : 0;
  }
  return tally;
}

class ClassificationEvaluation final : public Evaluation {
 public:
  ClassificationEvaluation(const ModelSpec& spec, std::vector<ClassIds> classes)
      : classes_(std::move(classes)) {
    heads_.reserve(spec.heads());
    for (size_t k = 0; k < spec.heads(); ++k) {
      heads_.push_back({spec.head(k).name, classes_[k].names, Scores(spec.classes[k])});
    }
  }

  void add(int64_t index, const HeadOutputs& outputs, const Batch& batch, int64_t row) override {
    for (size_t k = 0; k < heads_.size(); ++k) {
      const int32_t in_dataset = batch.targets.at(label_target_name(k)).values<int32_t>()[row];
      const int32_t label = classes_[k].of_dataset_class[in_dataset];
      heads_[k].examples.push_back({index, label, heads_[k].scores.add(outputs[k], label)});
    }
  }

  void gather(const Cluster& cluster) override {
    for (HeadScores& head : heads_) {
      head.scores.set_sums(all_reduce_sum(cluster, head.scores.sums()));
      head.examples = examples_of_all(cluster, head.examples);
    }
  }

  int64_t examples() const override { return overall().examples; }

  std::vector<HeadMetrics> metrics() const override {
    std::vector<HeadMetrics> all;
    all.reserve(heads_.size());
    for (const HeadScores& head : heads_) {
      const Scores& scores = head.scores;
      all.push_back({head.name,
                     {{kAccuracy, scores.overall().accuracy()},
                      {"recall_5", scores.recall_5()},
                      {"loss", scores.loss()}}});
    }
    return all;
  }

  void log_coverage(const Coverage& coverage) const override {
    log_info("The accuracy was scored on {}",
             describe_accuracy_sample(overall().accuracy(), examples(),
                                      coverage.examples_in_split - examples()));
    const Scores::Tally untrained = untrained_tally(heads_.front(), coverage);
    if (untrained.examples == examples()) return;
    log_warning("The run has trained on {} of them. {}",
                with_commas(examples() - untrained.examples),
                untrained.examples == 0
                    ? "So this says nothing of new pictures"
                    : fmt::format("The other {} score {:.4f}", with_commas(untrained.examples),
                                  untrained.accuracy()));
  }

  // Slim's lines, which have no loss, and print floats in their shortest form.
  std::string text_report() const override {
    std::string lines;
    for (const auto& [tag, value] : summaries_of(metrics())) {
      if (!tag.ends_with("/Loss")) {
        lines += fmt::format("{}[{}]\n", tag, static_cast<float>(std::get<double>(value)));
      }
    }
    return lines;
  }

  std::string json_report(const Coverage& coverage, int64_t global_step) const override {
    const Scores::Tally untrained = untrained_tally(heads_.front(), coverage);
    ReportJson report = {{"global_step", global_step},
                         {"examples", examples()},
                         {"bad_examples", bad_examples},
                         {"examples_in_split", coverage.examples_in_split},
                         {"left_out_as_trained", coverage.left_out_as_trained},
                         {"trained_examples", examples() - untrained.examples}};
    add_scores(heads_.front(), report);
    const auto [low, high] = interval_95(overall().accuracy(), examples());
    report["accuracy_interval"] = {low, high};
    if (untrained.examples > 0 && untrained.examples < examples()) {
      report["untrained_accuracy"] = untrained.accuracy();
    }
    for (const HeadScores& head : heads_) {
      if (head.name.empty()) continue;
      ReportJson entry = {{"name", head.name}};
      add_scores(head, entry);
      report["heads"].push_back(std::move(entry));
    }
    return json_text(report) + "\n";
  }

  void write_files(const fs::path& folder, const Dataset& split,
                   int64_t global_step) const override {
    write_eval_files(folder, heads_, bad_examples, split, global_step);
  }

 private:
  const Scores::Tally& overall() const { return heads_.front().scores.overall(); }

  std::vector<ClassIds> classes_;
  std::vector<HeadScores> heads_;
};

}  // namespace

std::unique_ptr<Evaluation> start_classification_evaluation(const ModelSpec& spec,
                                                            std::vector<ClassIds> classes) {
  return std::make_unique<ClassificationEvaluation>(spec, std::move(classes));
}

std::string describe_accuracy_sample(double accuracy, int64_t scored, int64_t unscored) {
  const auto [low, high] = interval_95(accuracy, scored);
  return fmt::format("{}{}; the 95% interval is {:.4f} to {:.4f}",
                     unscored > 0 ? with_commas(scored) + " of " : "",
                     count_of(scored + unscored, "picture"), low, high);
}

}  // namespace tic
