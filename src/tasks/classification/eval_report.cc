#include "tasks/classification/eval_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "run/train_dir/best_score.h"

namespace tic {
namespace {

using Json = nlohmann::ordered_json;

// With what their tags begin: "eval/", or "eval/StreamA/".
std::vector<std::pair<std::string, const Scores*>> tagged(const std::vector<HeadScores>& heads) {
  std::vector<std::pair<std::string, const Scores*>> all = {{"eval/", &heads.front().scores}};
  if (heads.size() == 1) return all;
  for (const HeadScores& head : heads) all.emplace_back("eval/" + head.name + "/", &head.scores);
  return all;
}

void add_scores(const HeadScores& head, Json& json) {
  json["accuracy"] = head.scores.overall().accuracy();
  json["recall_5"] = head.scores.recall_5();
  json["loss"] = head.scores.loss();
  for (size_t id = 0; id < head.class_names.size(); ++id) {
    const Scores::Tally& tally = head.scores.per_class()[id];
    json["per_class"].push_back(
        {{"id", id},
         {"name", head.class_names[id]},
         {"examples", tally.examples},
         {"accuracy", tally.examples > 0 ? Json(tally.accuracy()) : Json()}});
  }
}

}  // namespace

// Slim prints floats, in their shortest form.
std::string slim_report(const std::vector<HeadScores>& heads) {
  std::string lines;
  for (const auto& [tag, scores] : tagged(heads)) {
    lines += fmt::format("{0}Accuracy[{1}]\n{0}Recall_5[{2}]\n", tag,
                         static_cast<float>(scores->overall().accuracy()),
                         static_cast<float>(scores->recall_5()));
  }
  return lines;
}

std::string json_report(const std::vector<HeadScores>& heads, const Coverage& coverage,
                        int64_t global_step) {
  Json report = {{"global_step", global_step},
                 {"examples", heads.front().scores.overall().examples},
                 {"bad_examples", coverage.bad_examples},
                 {"examples_in_split", coverage.examples_in_split},
                 {"left_out_as_trained", coverage.left_out_as_trained},
                 {"trained_examples", coverage.trained}};
  add_scores(heads.front(), report);
  const Scores::Tally& all = heads.front().scores.overall();
  const auto [low, high] = interval_95(all.accuracy(), all.examples);
  report["accuracy_interval"] = {low, high};
  if (coverage.trained > 0 && coverage.untrained.examples > 0) {
    report["untrained_accuracy"] = coverage.untrained.accuracy();
  }
  for (const HeadScores& head : heads) {
    if (head.name.empty()) continue;
    Json entry = {{"name", head.name}};
    add_scores(head, entry);
    report["heads"].push_back(std::move(entry));
  }
  // A folder's name need not be valid UTF-8.
  return report.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<TaggedValue> summary_of(const std::vector<HeadScores>& heads) {
  std::vector<TaggedValue> values;
  for (const auto& [tag, scores] : tagged(heads)) {
    values.push_back({tag + "Accuracy", scores->overall().accuracy()});
    values.push_back({tag + "Recall_5", scores->recall_5()});
    values.push_back({tag + "Loss", scores->loss()});
  }
  return values;
}

}  // namespace tic
