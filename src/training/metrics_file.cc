#include "training/metrics_file.h"

#include <nlohmann/json.hpp>

#include "training/json_lines.h"

namespace tic {

std::string json_line(const StepMetrics& metrics) {
  nlohmann::ordered_json entry = {{"step", metrics.step},
                                  {"loss", metrics.loss},
                                  {"learning_rate", metrics.learning_rate},
                                  {"epoch", metrics.epoch},
                                  {"sec_per_step", metrics.seconds},
                                  {"images_per_sec", metrics.images_per_second},
                                  {"input_wait_share", metrics.input_wait_share}};
  for (const auto& [name, loss] : metrics.heads)
    entry["heads"].push_back({{"name", name}, {"loss", loss}});
  if (const std::optional<Communication>& communication = metrics.communication) {
    entry["communication_share"] = communication->share;
    if (communication->straggler) entry["straggler"] = *communication->straggler;
  }
  return entry.dump();
}

std::string json_line(const ValidationMetrics& metrics) {
  const HeadMetrics& first = metrics.heads.front();
  nlohmann::ordered_json entry = {{"step", metrics.step},       {"epoch", metrics.epoch},
                                  {"accuracy", first.accuracy}, {"recall_5", first.recall_5},
                                  {"loss", first.loss},         {"examples", metrics.examples},
                                  {"is_best", metrics.is_best}};
  for (const auto& [name, accuracy, recall_5, loss] : metrics.heads) {
    if (name.empty()) continue;
    entry["heads"].push_back(
        {{"name", name}, {"accuracy", accuracy}, {"recall_5", recall_5}, {"loss", loss}});
  }
  return entry.dump();
}

bool is_free_for_metrics(const fs::path& file) {
  return is_free_for_json_lines(file, {"step", "loss", "sec_per_step", "input_wait_share"});
}

bool is_free_for_validations(const fs::path& file) {
  return is_free_for_json_lines(file, {"step", "accuracy", "recall_5", "is_best"});
}

ValidationHistory read_validation_history(const fs::path& folder, int64_t step) {
  ValidationHistory history;
  for (const std::string& line : json_lines_up_to(folder / kValidationFile, step)) {
    auto entry = nlohmann::json::parse(line);
    if (entry["step"].is_number() && entry["accuracy"].is_number() && entry["loss"].is_number()) {
      history.add(entry["step"], entry["accuracy"], entry["loss"]);
    }
  }
  return history;
}

}  // namespace tic
