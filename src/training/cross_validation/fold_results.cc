#include "training/cross_validation/fold_results.h"

#include <algorithm>

#include "base/log.h"
#include "base/output_files.h"
#include "base/printable.h"
#include "base/statistics.h"
#include "base/text.h"
#include "data/datasets/shared_dataset.h"
#include "run/train_dir/train_dir_names.h"
#include "tasks/eval_files.h"
#include "training/split_scorer.h"

namespace tic {
namespace {

constexpr size_t kSuspectsOnPage = 120;
constexpr size_t kSuspectsInText = 10;

bool is_results_file(std::string_view start) { return start.starts_with(R"({"score_name":)"); }

std::string as_text(const ReportJson& results) {
  const std::string name = results["score_name"];
  std::string text =
      fmt::format("{}: {:.4f}, with a standard deviation of {:.4f} over {} folds of {}\n",
                  in_words(name), results[name].get<double>(), results[name + "_std"].get<double>(),
                  results["folds"].size(), count_of(results["examples"], "picture"));
  const ReportJson& suspects = results["suspects"];
  if (suspects.empty()) return text;
  text += fmt::format("The models contradict {}. The likeliest to be wrong:\n",
                      count_of(suspects.size(), "label"));
  for (size_t k = 0; k < std::min(suspects.size(), kSuspectsInText); ++k) {
    const auto shown = [&](const char* key) {
      return printable_name(suspects[k][key].get<std::string>());
    };
    text +=
        fmt::format("  {}: labelled {}, taken for {} ({:.1f}%)\n", shown("file"), shown("label"),
                    shown("predicted"), 100 * suspects[k]["probability"].get<double>());
  }
  return text;
}

}  // namespace

void FoldResults::add(const RunPlan& plan, Trainer& trainer) {
  pictures_ = plan.data.whole->share();
  last_step_ = plan.options.max_number_of_steps.value_or(0);
  const std::unique_ptr<Dataset> held_out =
      subset_of(pictures_, plan.data.fold, fmt::format("fold {}", folds() + 1));
  const Cluster alone;
  SplitScorer scorer(plan, *held_out, trainer, alone);
  if (out_of_fold_ == nullptr) out_of_fold_ = scorer.start_evaluation();

  const auto add_to_all = [&](int64_t index, const HeadOutputs& outputs, const Batch& batch,
                              int64_t row) {
    out_of_fold_->add(plan.data.fold[index], outputs, batch, row);
  };
  const std::unique_ptr<Evaluation> evaluation = scorer.score_weights({.take_example = add_to_all});
  out_of_fold_->bad_examples += evaluation->bad_examples;
  const Metric score = overall_score(evaluation->metrics());
  folds_.push_back({score, evaluation->metrics().front().loss(), evaluation->examples()});
  log_info("Fold {} of {}: the {} is {:.4f}, on {}", folds(), plan.options.fold->count,
           in_words(score.name), score.value, count_of(evaluation->examples(), "picture"));
}

ReportJson FoldResults::summary() const {
  const std::string name(folds_.front().score.name);
  std::vector<double> scores(folds_.size());
  std::ranges::transform(folds_, scores.begin(), [](const auto& fold) { return fold.score.value; });

  ReportJson json = {{"score_name", name},
                     {name, mean_of(scores).value()},
                     {name + "_std", sample_deviation_of(scores).value()},
                     {"examples", out_of_fold_->examples()},
                     {"bad_examples", out_of_fold_->bad_examples}};
  for (int number = 1; const auto& [score, loss, examples] : folds_) {
    json["folds"].push_back(
        {{"fold", number++}, {"examples", examples}, {name, score.value}, {"loss", loss}});
  }
  return json;
}

void FoldResults::finish(const fs::path& folder, bool as_json) {
  out_of_fold_->gather(Cluster());
  ReportJson results = summary();
  results["suspects"] = out_of_fold_->suspects(*pictures_, /*thumbnails=*/0);
  print_result(as_json ? json_text(results) + "\n" : as_text(results));

  out_of_fold_->write_files(folder / kEvalFolder, *pictures_, last_step_);
  results["suspects"] = out_of_fold_->suspects(*pictures_, kSuspectsOnPage);
  write_file(folder / kCrossValidationFile, json_text(results) + "\n");
  log_info("Each picture's out-of-fold prediction is in {}",
           (folder / kEvalFolder / "predictions.csv").string());
}

void check_result_files(const fs::path& folder) {
  require_replaceable(folder / kCrossValidationFile, is_results_file, "Choose another --train_dir");
  check_eval_files(folder / kEvalFolder);
}

}  // namespace tic
