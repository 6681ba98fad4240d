#include "app/arguments.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "app/pasted_marks.h"
#include "app/recipes.h"
#include "base/files.h"
#include "base/named.h"

namespace tic {
namespace {

constexpr int kDeepestFlagFile = 16;
// Of all files together, since a few that each include the next many times would never end.
constexpr int64_t kMostFlagFileBytes = 1 << 20;

bool is_logging_flag(std::string_view name) {
  static const Flags flags = {logging_flags()};
  return find_flag(flags, name) != nullptr;
}

// Goes through the words of a command line or of a flag file.
class Cursor {
 public:
  explicit Cursor(const Arguments& arguments) : rest_(arguments) {}

  bool are_left() const { return !rest_.empty(); }
  const Argument& next() const { return rest_.front(); }

  const Argument& take() {
    const Argument& taken = rest_.front();
    rest_ = rest_.subspan(1);
    return taken;
  }

 private:
  std::span<const Argument> rest_;
};

[[noreturn]] void fail_as_no_flag(const Argument& argument) {
  if (!argument.text.empty() && trim(argument.text).empty()) {
    fail_usage("{}an argument is blank. Remove the spaces after a \\ that continues a line",
               argument.origin);
  }
  fail_usage("{}\"{}\" is not a flag. A command comes first, then flags as --name=value",
             argument.origin, argument.text);
}

// Takes --name or --name=value, and also "--name =value" and "--name = value" up to the sign.
// Returns the name, and what follows the sign if there is one.
std::pair<std::string, std::optional<std::string>> take_name(Cursor& words) {
  const Argument& argument = words.take();
  refuse_pasted_marks(argument.text, argument.origin);
  if (!argument.text.starts_with('-')) fail_as_no_flag(argument);

  std::string word = argument.text.substr(argument.text.starts_with("--") ? 2 : 1);
  if (word.find('=') == std::string::npos && words.are_left() &&
      words.next().text.starts_with('=')) {
    word += words.take().text;
  }
  const size_t equals = word.find('=');
  std::string name = word.substr(0, equals);
  std::ranges::replace(name, '-', '_');
  if (name == "v") name = "verbosity";
  if (equals == std::string::npos) return {name, std::nullopt};
  return {name, word.substr(equals + 1)};
}

class Parser {
 public:
  explicit Parser(Flags flags) : flags_(std::move(flags)) {
    flags_.push_back(flag_file_flags());
    flags_.push_back(logging_flags());
  }

  const Settings& settings() const { return settings_; }

  void parse(const Arguments& arguments, int depth) {
    for (Cursor words(arguments); words.are_left();) parse_flag(words, depth);
  }

  void parse_flag(Cursor& words, int depth) {
    Setting setting = take_setting(words);
    refuse_pasted_marks(setting.value, setting.origin);
    if (setting.name == "flagfile" || setting.name == "recipe") {
      parse(included_by(setting, depth), depth + 1);
    } else if (!is_logging_flag(setting.name)) {
      settings_.push_back(std::move(setting));
    }
  }

 private:
  Setting take_setting(Cursor& words) const {
    const Argument& first = words.next();
    const auto [name, value] = take_name(words);
    Setting setting{name, value.value_or(""), first.origin, first.is_recorded};

    if (const auto negated = boolean_negated_by(name); negated && !value) {
      setting.name = *negated;
      setting.value = "false";
      return setting;
    }
    if (find_flag(flags_, name) == nullptr) fail_unknown(setting);
    if (!setting.value.empty()) return setting;

    // The value may be the next word, also after "--name= ", but a flag is never taken for one.
    if (words.are_left() && is_value_for(name, words.next().text)) {
      setting.value = words.take().text;
    } else if (!value && is_boolean(name)) {
      setting.value = "true";
    } else if (!value) {
      fail_usage("{0}--{1} has no value. Write --{1}=VALUE", setting.origin, name);
    }
    return setting;
  }

  bool is_boolean(std::string_view name) const {
    const Flag* flag = find_flag(flags_, name);
    return flag != nullptr && flag->binding.is_boolean();
  }

  std::optional<std::string> boolean_negated_by(const std::string& name) const {
    if (!name.starts_with("no")) return std::nullopt;
    const std::string rest = name.substr(name.starts_with("no_") ? 3 : 2);
    return is_boolean(rest) ? std::optional(rest) : std::nullopt;
  }

  bool is_value_for(std::string_view name, std::string_view word) const {
    if (is_boolean(name)) return parse_boolean(word).has_value();
    return !word.starts_with('-') || parse_number<double>(word);
  }

  [[noreturn]] void fail_unknown(const Setting& setting) const {
    // A misspelt --noname must not be answered with its opposite.
    std::vector<std::string> names;
    for (const FlagGroup& group : flags_) {
      for (const Flag& flag : group.flags) {
        names.push_back(flag.name);
        if (flag.binding.is_boolean()) names.push_back("no" + flag.name);
      }
    }
    const auto guess = nearest(setting.name, names);
    if (guess == setting.name) {
      fail_usage("{}--{} takes no value. Leave that out", setting.origin, setting.name);
    }
    fail_usage("{}--{} is not a flag of this command. {}", setting.origin, setting.name,
               guess ? fmt::format("Did you mean --{}?", *guess) : "--help lists them");
  }

  Arguments included_by(const Setting& setting, int depth) {
    if (depth == kDeepestFlagFile) {
      fail_usage("{}flag files are nested more than {} deep. Does {} include itself?",
                 setting.origin, kDeepestFlagFile, setting.value);
    }
    if (setting.name == "recipe") {
      const Recipe& recipe = find_named(all_recipes(), setting.value, "recipe");
      count_included(recipe.text.size());
      return parse_flag_file(recipe.text, fmt::format("recipe {}", recipe.name));
    }
    return parse_flag_file(read_flag_file(setting), setting.value);
  }

  std::string read_flag_file(const Setting& setting) {
    try {
      const InputFile file(expand_home(setting.value));
      count_included(file.size());
      return file.read(0, file.size());
    } catch (const Error& error) {
      fail_usage("{}--flagfile={}: {}", setting.origin, setting.value, error.what());
    }
  }

  void count_included(int64_t bytes) {
    bytes_included_ += bytes;
    if (bytes_included_ <= kMostFlagFileBytes) return;
    fail_usage("flag files may hold at most {} together. Check the path, and what they include",
               format_bytes(kMostFlagFileBytes));
  }

  Flags flags_;
  Settings settings_;
  int64_t bytes_included_ = 0;
};

}  // namespace

Settings parse_arguments(const Arguments& arguments, const Flags& flags) {
  Parser parser(flags);
  parser.parse(arguments, 0);
  return parser.settings();
}

SettingsAndOperands parse_with_operands(const Arguments& arguments, const Flags& flags) {
  Parser parser(flags);
  std::vector<std::string> operands;
  bool flags_have_ended = false;
  for (Cursor words(arguments); words.are_left();) {
    const std::string& word = words.next().text;
    if (flags_have_ended || !word.starts_with('-') || word == "-") {
      operands.push_back(words.take().text);
    } else if (word == "--") {
      words.take();
      flags_have_ended = true;
    } else {
      parser.parse_flag(words, 0);
    }
  }
  return {parser.settings(), operands};
}

void apply_settings(const Settings& settings, const Flags& flags) {
  for (const Setting& setting : settings) {
    if (const auto expected = find_flag(flags, setting.name)->binding.set(setting.value)) {
      fail_usage("{}--{}={} cannot be used. It must be {}", setting.origin, setting.name,
                 setting.value, *expected);
    }
  }
}

FlagGroup flag_file_flags() {
  Binding recipe = ignored("NAME");
  recipe.choices = names_of(all_recipes());
  return {"Flag files",
          {{"flagfile", ignored("PATH"),
            "Reads flags from a file, one on each line. Flags that come later win."},
           {"recipe", recipe,
            "Reads one of the built-in flag files: " + join(recipe.choices, ", ") + "."}}};
}

FlagGroup logging_flags() {
  return {"Abseil's logging flags",
          {{"logtostderr", ignored(""), "No effect: the whole log always goes to standard error."},
           {"alsologtostderr", ignored(""), "No effect."},
           {"stderrthreshold", ignored("LEVEL"), "No effect."},
           {"verbosity", ignored("LEVEL"), "No effect. Also spelled -v."},
           {"logger_levels", ignored("A:LEVEL"), "No effect."},
           {"showprefixforinfo", ignored(""), "No effect."},
           {"log_dir", ignored("PATH"), "No effect. TensorBoard's events go to --train_dir."}}};
}

}  // namespace tic
