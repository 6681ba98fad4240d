#include "run/flags/flag_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "io/text/unicode.h"
#include "run/flags/pasted_marks.h"

namespace tic {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kUnsetMark = "# ";

bool is_quote(char letter) { return letter == '"' || letter == '\''; }

bool ends_line(std::string_view rest) { return rest.empty() || rest.starts_with('#'); }

std::string_view without_continuation(std::string_view line) {
  return line.ends_with('\\') ? trim(line.substr(0, line.size() - 1)) : line;
}

// Where a value with no quotes ends: at the blanks before a flag, a comment or the line's end.
size_t end_of_value(std::string_view rest) {
  size_t blanks = rest.find_first_of(kBlanks);
  while (blanks != kNotFound) {
    const size_t word = std::min(rest.find_first_not_of(kBlanks, blanks), rest.size());
    if (ends_line(rest.substr(word)) || rest.substr(word).starts_with("--")) return blanks;
    blanks = rest.find_first_of(kBlanks, word);
  }
  return rest.size();
}

// Takes a value in quotes off the front of `rest`. Inside, a doubled quote stands for one.
std::string take_quoted(std::string_view& rest, const std::string& origin) {
  const char quote = rest.front();
  std::string value;
  while (!rest.empty() && rest.front() == quote) {
    const size_t end = rest.find(quote, 1);
    if (end == kNotFound) fail_usage("{}the quote {} is never closed. Close it", origin, quote);
    value += rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    if (rest.starts_with(quote)) value += quote;
  }
  return value;
}

// Takes a value off the front of `rest`.
std::string take_value(std::string_view& rest, const std::string& origin) {
  const std::string_view start = trim(rest);
  if (start.starts_with('$') || start.starts_with("\"$")) {
    fail_usage("{}{} starts with a shell's variable, which a flag file lacks. Write its value",
               origin, start);
  }
  if (!start.empty() && is_quote(start.front())) {
    rest = start;
    return take_quoted(rest, origin);
  }
  const std::string_view value = rest.substr(0, end_of_value(rest));
  rest.remove_prefix(value.size());
  return std::string(trim(value));
}

// Takes --name, --name=value or --name value off the front of `rest`.
std::string take_flag(std::string_view& rest, const std::string& origin) {
  if (!rest.starts_with('-')) {
    refuse_pasted_marks(rest, origin);
    fail_usage("{}\"{}\" is not a flag. Write --name=value, or start a comment with #", origin,
               rest);
  }
  std::string flag(rest.substr(0, rest.find_first_of("= \t")));
  rest.remove_prefix(flag.size());
  const bool has_equals = trim(rest).starts_with('=');
  if (has_equals) rest.remove_prefix(rest.find('=') + 1);
  const std::string value = take_value(rest, origin);
  return has_equals || !value.empty() ? flag + "=" + value : flag;
}

std::string quote_if_needed(const std::string& value) {
  if (value.find_first_of(" \t\f\v'\"\\$") == kNotFound) return value;
  std::string quoted = "'";
  for (const char letter : value) quoted.append(letter == '\'' ? 2 : 1, letter);
  return quoted + "'";
}

std::string decode_flag_file(std::string_view contents, std::string_view file_name) {
  try {
    return decode_text(contents, file_name);
  } catch (const Error& error) {
    fail_usage("{}", error.what());
  }
}

}  // namespace

Arguments parse_flag_file(std::string_view contents, std::string_view file_name) {
  std::vector<std::string> lines = split_lines(decode_if_marked(contents));
  // A run's flags.txt holds paths as the file system gave them, which need not be UTF-8.
  const bool is_recorded = !lines.empty() && trim(lines.front()) == kFlagsFileHeader;
  if (!is_recorded) lines = split_lines(decode_flag_file(contents, file_name));
  Arguments arguments;
  int number = 0;
  for (const std::string& line : lines) {
    const std::string origin = fmt::format("{}, line {}: ", file_name, ++number);
    if (line.find('\0') != kNotFound) {
      fail_usage("{}this is not text, as it holds a zero byte. Save the flags as UTF-8", origin);
    }
    std::string_view rest = without_continuation(trim(line));
    if (rest.starts_with("//")) continue;
    for (; !ends_line(rest); rest = trim(rest)) {
      arguments.push_back(
          {take_flag(rest, origin), origin, is_recorded ? Source::kRecord : Source::kUser});
    }
  }
  return arguments;
}

Settings unset_flags_in(std::string_view contents) {
  Settings unset;
  for (const std::string& line : split_lines(decode_if_marked(contents))) {
    if (!line.starts_with(std::string(kUnsetMark) + "--")) continue;
    try {
      std::string_view rest = std::string_view(line).substr(kUnsetMark.size());
      const std::string flag = take_flag(rest, /*origin=*/"");
      const size_t equals = flag.find('=');
      if (equals == kNotFound) continue;
      unset.add({flag.substr(2, equals - 2), flag.substr(equals + 1), "", Source::kRecord});
    } catch (const Error&) {
      continue;  // People add comments of their own.
    }
  }
  return unset;
}

std::string write_flag_file(const Flags& flags, const Settings& set, const Settings& chosen) {
  std::string file = fmt::format("{}\n", kFlagsFileHeader);
  for (const FlagGroup& group : flags) {
    std::string lines;
    for (const Flag& flag : group.flags) {
      if (!flag.binding.get) continue;
      const bool is_set = set.has(flag.name);
      const Setting shown{flag.name, (is_set ? set : chosen).value_of(flag.name)};
      lines += fmt::format("{}{}\n", is_set ? "" : kUnsetMark, as_line_of_flag_file(shown));
    }
    if (!lines.empty()) file += fmt::format("\n# {}\n{}", group.title, lines);
  }
  return file;
}

std::string as_line_of_flag_file(const Setting& setting) {
  return fmt::format("--{}={}", setting.name, quote_if_needed(setting.value));
}

}  // namespace tic
