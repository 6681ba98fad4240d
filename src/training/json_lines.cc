#include "training/json_lines.h"

#include <nlohmann/json.hpp>

#include <utility>

#include "base/durability.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace tic {

JsonLines::JsonLines(fs::path file, int64_t step) : file_(std::move(file)) {
  std::string kept;
  for (const std::string& line : json_lines_up_to(file_, step)) kept += line + "\n";
  write_file(file_, kept);
}

void JsonLines::add(const std::string& object) {
  const bool was_failing = !unwritten_.empty();
  unwritten_ += object + "\n";
  try {
    append_to_file(file_, unwritten_);
    unwritten_.clear();
  } catch (const Error& error) {
    if (!was_failing) log_warning("Holding the metrics back for now: {}", error.what());
  }
}

void JsonLines::sync() const { sync_to_disk(file_); }

std::vector<std::string> json_lines_up_to(const fs::path& file, int64_t step) {
  std::vector<std::string> lines = split_lines(fs::exists(file) ? read_file(file) : "");
  std::erase_if(lines, [&](const std::string& line) {
    // A line that was cut off by a crash does not parse.
    const auto entry = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    return !entry.contains("step") || entry["step"] > step;
  });
  return lines;
}

}  // namespace tic
