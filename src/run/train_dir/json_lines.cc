#include "run/train_dir/json_lines.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "base/durability.h"
#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

// What a crash leaves of the first line: its start, or after a power cut, zeros.
bool is_cut_off_in_first_line(std::string_view text) {
  constexpr std::string_view kLineStart = R"({"step":)";
  text = text.substr(0, text.find_last_not_of('\0') + 1);
  return kLineStart.starts_with(text.substr(0, kLineStart.size())) &&
         text.find('\n') == std::string_view::npos && !nlohmann::json::accept(text);
}

}  // namespace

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

void JsonLines::sync() const {
  try {
    sync_to_disk(file_);
  } catch (const Error& error) {
    log_warning("The latest metrics may be lost: {}", error.what());
  }
}

bool is_free_for_json_lines(const fs::path& file, const std::vector<std::string>& keys) {
  if (!is_file(file)) return !fs::exists(file);
  const std::string text = read_file(file);
  const auto has_keys = [&](const std::string& line) {
    const auto entry = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    return std::ranges::all_of(keys, [&](const std::string& key) { return entry.contains(key); });
  };
  return is_cut_off_in_first_line(text) ||
         std::ranges::any_of(split_lines(decode_if_marked(text)), has_keys);
}

std::vector<std::string> json_lines_up_to(const fs::path& file, int64_t step) {
  std::vector<std::string> lines =
      split_lines(decode_if_marked(fs::exists(file) ? read_file(file) : ""));
  std::erase_if(lines, [&](const std::string& line) {
    // A line that was cut off by a crash does not parse.
    const auto entry = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    return !entry.contains("step") || entry["step"] > step;
  });
  return lines;
}

}  // namespace tic
