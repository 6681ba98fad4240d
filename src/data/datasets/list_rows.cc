#include "data/datasets/list_rows.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/text.h"
#include "data/datasets/listing.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using JsonLine = nlohmann::ordered_json;
using TextLines = std::vector<std::string>;

constexpr size_t kLinesSampled = 100;
constexpr int64_t kBytesSampled = 16'384;
constexpr size_t kMaxJsonKeys = 16'384;
constexpr int kMaxJsonDepth = 2;  // That of the items of an object's array.
constexpr size_t kLongestExtension = 5;
constexpr std::string_view kCellEnds = " \t,;|\"";

std::vector<std::string_view> first_lines(const TextLines& lines) {
  std::vector<std::string_view> sample;
  for (size_t k = 0; k < lines.size() && sample.size() < kLinesSampled; ++k) {
    if (const std::string_view line = trim(lines[k]); !line.empty()) sample.push_back(line);
  }
  return sample;
}

// Just past the line's last extension of a picture that something follows. Paths may have spaces.
std::optional<size_t> end_of_picture(std::string_view line) {
  std::optional<size_t> found;
  for (size_t dot = line.find('.'); dot != std::string_view::npos; dot = line.find('.', dot + 1)) {
    const size_t length = line.substr(dot, kLongestExtension + 1).find_first_of(kCellEnds);
    if (length != std::string_view::npos && has_picture_extension(line.substr(dot, length)))
      found = dot + length;
  }
  return found;
}

bool has_spaces_between_cells(const TextLines& lines) {
  int64_t votes = 0;
  for (const std::string_view line : first_lines(lines)) {
    if (const std::optional<size_t> end = end_of_picture(line)) {
      const size_t next = line.find_first_not_of(" \"", *end);
      votes += next == std::string_view::npos || line.find_first_of("\t,;|", next) == next ? -1 : 1;
    } else {
      votes += line.find_first_of("\t,;|") == std::string_view::npos ? 1 : -1;
    }
  }
  return votes > 0;
}

// The path, and all that follows it. With no extension to go by, the label is the last word.
std::vector<std::string> path_and_label(std::string_view line) {
  const size_t end = end_of_picture(line).value_or(
      has_picture_extension(line) ? line.size() : std::min(line.find_last_of(" \t"), line.size()));
  std::string_view path = trim(line.substr(0, end));
  std::string_view label = line.substr(end);
  if (path.starts_with('"') && label.starts_with('"')) {
    path.remove_prefix(1);
    label.remove_prefix(1);
  }
  return {std::string(path), std::string(trim(label))};
}

std::vector<std::string> words_of(std::string text) {
  std::vector<std::string> words;
  std::ranges::replace(text, '\t', ' ');
  for (size_t start = 0; (start = text.find_first_not_of(' ', start)) != std::string::npos;) {
    words.push_back(text.substr(start, text.find(' ', start) - start));
    start += words.back().size();
  }
  return words;
}

// As many numbers after every label, such as a box, are columns. Tags vary in number.
bool are_labels_followed_by_numbers(const TextLines& lines) {
  const auto is_number = [](const auto& word) { return parse_number<double>(word).has_value(); };
  std::set<size_t> counts;
  for (const std::string_view line : first_lines(lines)) {
    const std::vector<std::string> words = words_of(path_and_label(line).back());
    // Two may be a name, such as "Boeing 747".
    if (words.size() < 3 || !std::all_of(words.begin() + 1, words.end(), is_number)) return false;
    counts.insert(words.size());
  }
  return counts.size() == 1;
}

// Discarded if it is no JSON. What is nested too deeply to be a label is dropped as it is parsed.
JsonLine parse_json_line(std::string_view line) {
  const auto is_shallow = [](int depth, JsonLine::parse_event_t, JsonLine&) {
    return depth <= kMaxJsonDepth;
  };
  return JsonLine::parse(line, is_shallow, /*allow_exceptions=*/false);
}

std::string cell_of(const JsonLine& value) {
  if (value.is_null()) return "";
  return value.is_string() ? std::string(trim(value.get_ref<const std::string&>())) : value.dump();
}

std::vector<std::string> keys_of_first_lines(const TextLines& lines) {
  std::vector<std::string> keys;
  std::set<std::string> seen;
  for (const std::string_view line : first_lines(lines)) {
    const JsonLine object = parse_json_line(line);
    if (!object.is_object()) continue;
    for (const auto& item : object.items()) {
      if (keys.size() < kMaxJsonKeys && seen.insert(item.key()).second) keys.push_back(item.key());
    }
  }
  return keys;
}

}  // namespace

bool starts_as_a_list(const fs::path& file) {
  TextLines lines;
  try {
    const InputFile input(file);
    lines = split_lines(decode_if_marked(input.read(0, std::min(input.size(), kBytesSampled))));
  } catch (const Error& error) {
    if (is_transient(error)) throw;
    return false;
  }
  const std::vector<std::string_view> sample = first_lines(lines);
  const auto has_a_picture = [](std::string_view line) { return end_of_picture(line).has_value(); };
  return !sample.empty() && 2 * std::ranges::count_if(sample, has_a_picture) >= std::ssize(sample);
}

ListRows::ListRows(const fs::path& file) : file_name_(file), lines_(read_table_lines(file)) {
  const std::string extension = to_lower(file.extension().string());
  if (extension == ".jsonl") {
    is_json_ = true;
    keys_ = keys_of_first_lines(lines_);
    position_ = 0;
  } else if (extension == ".txt" && has_spaces_between_cells(lines_)) {
    has_columns_of_numbers_ = are_labels_followed_by_numbers(lines_);
  } else {
    table_.emplace(file, std::move(lines_));
  }
}

std::vector<std::string> ListRows::json_cells(size_t line) const {
  const JsonLine object = parse_json_line(lines_[line - 1]);
  if (!object.is_object()) {
    fail(R"({}, line {}: this is no JSON object. Write one on each line, such as )"
         R"({{"file_name": "1.jpg", "label": "cat"}})",
         file_name_, line);
  }
  std::vector<std::string> cells;
  cells.reserve(keys_.size());
  for (const std::string& key : keys_) {
    const auto value = object.find(key);
    cells.push_back(value == object.end() ? "" : cell_of(*value));
  }
  return cells;
}

std::optional<CsvRow> ListRows::take_row(size_t& position) const {
  if (position == 0) {
    ++position;
    return CsvRow{1, keys_};
  }
  while (position <= lines_.size() && trim(lines_[position - 1]).empty()) ++position;
  if (position > lines_.size()) return std::nullopt;
  const size_t line = position++;
  CsvRow row{static_cast<int64_t>(line),
             is_json_ ? json_cells(line) : path_and_label(trim(lines_[line - 1]))};
  if (has_columns_of_numbers_) {
    std::vector<std::string> cells = words_of(row.cells.back());
    cells.insert(cells.begin(), row.cells.front());
    row.cells = std::move(cells);
  }
  return row;
}

std::optional<CsvRow> ListRows::next() { return table_ ? table_->next() : take_row(position_); }

std::vector<CsvRow> ListRows::peek(size_t count) const {
  if (table_) return table_->peek(count);
  size_t position = position_;
  return rows_before_a_flaw(count, [&] { return take_row(position); });
}

}  // namespace tic
