#include "run/train_dir/metrics_file.h"

#include <nlohmann/json.hpp>

#include "run/train_dir/json_lines.h"
#include "tasks/tasks.h"

namespace tic {
namespace {

struct ValidationLine {
  CheckpointScore score;
  bool is_best;
};

std::vector<ValidationLine> validations_up_to(const fs::path& folder, int64_t step) {
  std::vector<ValidationLine> lines;
  if (!is_free_for_validations(folder / kValidationFile)) return lines;
  for (const std::string& text : json_lines_up_to(folder / kValidationFile, step)) {
    try {
      const auto line = nlohmann::json::parse(text);
      const Metric score = score_in(line);
      lines.push_back({{.step = line.at("step"),
                        .epoch = line.at("epoch"),
                        .loss = line.at("loss"),
                        .examples = line.at("examples"),
                        .bad_examples = line.value("bad_examples", 0)},
                       line.at("is_best")});
      lines.back().score.set_score(score);
    } catch (const nlohmann::json::exception&) {
      continue;  // Somebody has edited it.
    }
  }
  return lines;
}

}  // namespace

std::string json_line(const StepMetrics& metrics) {
  nlohmann::ordered_json entry = {{"step", metrics.step},
                                  {"loss", metrics.loss},
                                  {"learning_rate", metrics.learning_rate},
                                  {"epoch", metrics.epoch},
                                  {"sec_per_step", metrics.seconds},
                                  {"images_per_sec", metrics.images_per_second},
                                  {"input_wait_share", metrics.input_wait_share}};
  for (const auto& [name, loss] : metrics.heads) {
    entry["heads"].push_back({{"name", name}, {"loss", loss}});
  }
  if (const std::optional<Communication>& communication = metrics.communication) {
    entry["communication_share"] = communication->share;
    if (communication->straggler) entry["straggler"] = *communication->straggler;
  }
  return entry.dump();
}

std::string json_line(const ValidationMetrics& metrics) {
  const auto with_metrics = [](nlohmann::ordered_json json, const HeadMetrics& head) {
    for (const auto& [name, value] : head.metrics) json[std::string(name)] = value;
    return json;
  };
  nlohmann::ordered_json entry =
      with_metrics({{"step", metrics.step}, {"epoch", metrics.epoch}}, metrics.heads.front());
  if (metrics.heads.size() > 1) entry[std::string(kMeanScore)] = overall_score(metrics.heads).value;
  entry["examples"] = metrics.examples;
  entry["is_best"] = metrics.is_best;
  if (metrics.bad_examples > 0) entry["bad_examples"] = metrics.bad_examples;
  for (const HeadMetrics& head : metrics.heads) {
    if (!head.name.empty()) entry["heads"].push_back(with_metrics({{"name", head.name}}, head));
  }
  return entry.dump();
}

bool is_free_for_metrics(const fs::path& file) {
  return is_free_for_json_lines(file, {"step", "loss", "sec_per_step", "input_wait_share"});
}

bool is_free_for_validations(const fs::path& file) {
  return is_free_for_json_lines(file, {"step", "epoch", "loss", "examples", "is_best"});
}

ValidationHistory read_validation_history(const fs::path& folder, int64_t step,
                                          int64_t since_step) {
  ValidationHistory history;
  for (const auto& [score, is_best] : validations_up_to(folder, step)) {
    history.last_step = score.step;
    if (score.step > since_step) history.add(score, is_best);
  }
  return history;
}

std::optional<CheckpointScore> read_validation_score(const fs::path& folder, int64_t step) {
  const std::vector<ValidationLine> lines = validations_up_to(folder, step);
  if (lines.empty() || lines.back().score.step != step) return std::nullopt;
  return lines.back().score;
}

Metric score_in(const nlohmann::json& object) {
  // Earlier releases wrote no mean, so it is taken from the heads.
  if (const auto heads = object.find("heads"); heads != object.end() && heads->size() > 1) {
    std::vector<HeadMetrics> scores;
    for (const nlohmann::json& head : *heads) scores.push_back({.metrics = {score_in(head)}});
    return overall_score(scores);
  }
  const auto is_there = [&](std::string_view name) { return object.contains(name); };
  const auto* found = std::ranges::find_if(kScoreNames, is_there);
  const std::string_view name = found != std::end(kScoreNames) ? *found : kAccuracy;
  return {name, object.at(std::string(name)).get<double>()};
}

}  // namespace tic
