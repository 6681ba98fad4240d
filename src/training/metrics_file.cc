#include "training/metrics_file.h"

#include <nlohmann/json.hpp>

#include "base/durability.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace tic {

MetricsFile::MetricsFile(const fs::path& folder, int64_t step) : file_(folder / kMetricsFile) {
  std::string kept;
  for (const std::string& line : split_lines(fs::exists(file_) ? read_file(file_) : "")) {
    // A line that was cut off by a crash does not parse.
    const auto entry = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (entry.contains("step") && entry["step"] <= step) kept += line + "\n";
  }
  write_file(file_, kept);
}

void MetricsFile::add(const StepMetrics& metrics) {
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
  const bool was_failing = !unwritten_.empty();
  unwritten_ += entry.dump() + "\n";
  try {
    append_to_file(file_, unwritten_);
    unwritten_.clear();
  } catch (const Error& error) {
    if (!was_failing) log_warning("Holding the metrics back for now: {}", error.what());
  }
}

void MetricsFile::sync() const { sync_to_disk(file_); }

}  // namespace tic
