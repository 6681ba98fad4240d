#include "io/text/labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "io/text/quoting.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using namespace std::string_view_literals;

// Room for long names for the most classes.
constexpr int64_t kMaxFileBytes = 64 << 20;

struct Line {
  int64_t number = 0;
  std::string text;
};

struct Class {
  std::optional<int64_t> id;
  std::string name;
};

std::string parse_name(std::string_view text) {
  return unquote(trim(text)).value_or(std::string(trim(text)));
}

// pandas and NumPy write a column of floats as 3.0, or as 3.000e+00.
std::optional<int64_t> parse_id(std::string_view text) {
  if (const auto whole = parse_number<int64_t>(text)) return whole;
  constexpr double kLargestExact = 0x1p53;
  const std::optional<double> number = parse_number<double>(text);
  if (!number || *number != std::trunc(*number) || std::abs(*number) > kLargestExact) {
    return std::nullopt;
  }
  return static_cast<int64_t>(*number);
}

// The line has an id if a whole number comes before the first of the separators.
Class parse_class(std::string_view text, std::string_view separators) {
  const size_t separator = text.find_first_of(separators);
  if (separator != std::string_view::npos) {
    const auto id = parse_id(parse_name(text.substr(0, separator)));
    if (id) return {id, parse_name(text.substr(separator + 1))};
  }
  return {std::nullopt, parse_name(text)};
}

// A majority is enough, so that a header line is refused for having no id, not read as a class.
bool most_count_from_zero(const std::vector<Line>& lines, std::string_view separator) {
  std::vector<int64_t> ids;
  for (const Line& line : lines) {
    if (const auto id = parse_class(line.text, separator).id) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  for (size_t k = 0; k < ids.size(); ++k) {
    if (std::cmp_not_equal(ids[k], k)) return false;
  }
  return 2 * ids.size() > lines.size();
}

// Names such as "10 dollars" start with a number too. So a comma, a semicolon or a space sets off
// an id only where the ids are just 0 to n - 1.
std::string_view separators_in(const std::vector<Line>& lines) {
  constexpr std::string_view kSureSeparators = ":\t";
  if (parse_class(lines.front().text, kSureSeparators).id) return kSureSeparators;
  for (const std::string_view separator : {",", ";", " "}) {
    if (most_count_from_zero(lines, separator)) return separator;
  }
  return kSureSeparators;
}

// Spreadsheets also save the empty cells below and beside a table.
void drop_empty_cells(std::vector<Line>& lines, char separator) {
  std::erase_if(lines, [&](const Line& line) {
    return line.text.find_first_not_of(separator) == std::string::npos;
  });
  for (Line& line : lines) {
    const size_t end = line.text.find_last_not_of(separator) + 1;
    if (end > line.text.find(separator)) line.text.resize(end);
  }
}

// A run writes label files beside its checkpoints, and `convert` beside its .converted_<split>.
// Their names come from class folders, and may be any bytes.
bool is_our_label_file(const fs::path& file, std::string_view contents) {
  if (!contents.starts_with("0:") || contents.find('\0') != std::string_view::npos) return false;
  std::error_code error;
  for (fs::directory_iterator entry(fs::absolute(file).parent_path(), error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.ends_with(".index") || name.starts_with(".converted_")) return true;
  }
  return false;
}

std::string read_contents(const fs::path& path) {
  const InputFile file(path);
  if (file.size() > kMaxFileBytes) {
    fail("{} has {}, but a label file may have at most {}. Check that it is the right file",
         path.string(), format_bytes(file.size()), format_bytes(kMaxFileBytes));
  }
  const std::string contents = file.read(0, file.size());
  return is_our_label_file(path, contents) ? contents : decode_text(contents, path.string());
}

std::vector<Line> read_lines(const fs::path& file) {
  std::vector<Line> lines;
  int64_t number = 0;
  for (const std::string& untrimmed : split_lines(read_contents(file))) {
    ++number;
    const std::string_view text = trim(untrimmed);
    if (text.empty() || text.starts_with("# ")) continue;
    if (lines.size() == kMaxClasses) {
      fail("{} names more than {} classes, which is the limit. Check that it is the right file",
           file.string(), with_commas(kMaxClasses));
    }
    lines.push_back({number, std::string(text)});
  }
  return lines;
}

// JSON, or a label map of TensorFlow's object detection. Each line would pass for a name.
bool starts_another_format(std::string_view line) {
  return line == "{" || line == "[" || line.starts_with("{\"") || line.starts_with("[\"") ||
         line.starts_with("item {");
}

bool needs_quotes(std::string_view name) {
  return name.find_first_of("\r\n\0"sv) != std::string_view::npos || parse_name(name) != name;
}

}  // namespace

std::vector<std::string> read_labels(const fs::path& file) {
  std::vector<Line> lines = read_lines(file);
  if (lines.empty()) fail("{} names no classes. Write one a line, or delete it", file.string());
  if (starts_another_format(lines.front().text)) {
    fail("{} is JSON or a label map, and not a list of names. Write `<id>:<name>` on each line",
         file.string());
  }

  const std::string_view separators = separators_in(lines);
  if (separators == "," || separators == ";") drop_empty_cells(lines, separators.front());
  const bool has_ids = parse_class(lines.front().text, separators).id.has_value();
  std::vector<std::string> names;
  std::map<int64_t, int64_t> line_of_id;
  for (const Line& line : lines) {
    const auto [stated_id, name] = parse_class(line.text, separators);
    if (stated_id.has_value() != has_ids) {
      fail("{}: only one of lines {} and {} starts with an id. Give every line an id, or none",
           file.string(), lines.front().number, line.number);
    }
    const int64_t id = stated_id.value_or(names.size());
    if (id < 0 || id >= kMaxClasses) {
      fail("{}, line {}: the id {} is outside 0 to {}. Number the classes from 0", file.string(),
           line.number, id, kMaxClasses - 1);
    }
    if (const auto [earlier, is_new] = line_of_id.emplace(id, line.number); !is_new) {
      fail("{}: lines {} and {} both have the id {}. Give each class its own", file.string(),
           earlier->second, line.number, id);
    }
    while (names.size() <= id) names.push_back(std::to_string(names.size()));
    names[id] = name;
  }
  return names;
}

void write_labels(const fs::path& file, const std::vector<std::string>& names) {
  std::string text;
  for (size_t id = 0; id < names.size(); ++id) {
    text += fmt::format("{}:{}\n", id, needs_quotes(names[id]) ? quote(names[id]) : names[id]);
  }
  write_file(file, text);
}

}  // namespace tic
