#include "run/flags/parser.h"

#include <CLI/CLI.hpp>

#include <map>
#include <span>

#include "base/files.h"
#include "base/named.h"
#include "base/text.h"
#include "run/flags/abseil_spellings.h"
#include "run/flags/misspellings.h"
#include "run/flags/parser_flags.h"
#include "run/flags/pasted_marks.h"
#include "run/flags/recipes.h"

namespace tic {
namespace {

constexpr int kMaxFlagFileDepth = 16;
// A total over all files, since files that include each other repeatedly grow exponentially.
constexpr int64_t kMaxFlagFileBytes = 1 << 20;

// CLI11 keeps each value as text, which the flag's binding reads later.
void declare(const Flags& flags, CLI::App& app) {
  app.set_help_flag();
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      if (app.get_option_no_throw("--" + flag.name) != nullptr) continue;  // Two commands have it.
      CLI::Option* option = flag.binding.is_boolean()
                                ? app.add_flag(fmt::format("--{0},--no{0}{{false}}", flag.name))
                                : app.add_option("--" + flag.name);
      option->take_all();
    }
  }
}

class Parser {
 public:
  explicit Parser(const Flags& flags) : flags_(with_common_flags(flags)) {
    declare(flags_, app_);
    app_.allow_extras();
  }

  SettingsAndOperands parse_all(const Arguments& arguments) {
    SettingsAndOperands parsed = parse_words(arguments);
    include(parsed.settings, /*depth=*/0);
    of_recipes_.add(others_);
    return {of_recipes_, parsed.operands};
  }

 private:
  SettingsAndOperands parse_words(const Arguments& arguments) {
    const NormalizedArguments plain = normalize_abseil_arguments(arguments, flags_);
    app_.clear();
    const size_t of_earlier_words = app_.parse_order().size();  // Clearing may leave these.
    try {
      app_.parse(std::vector(plain.words.rbegin(), plain.words.rend()));
    } catch (const CLI::ParseError& error) {
      fail_usage("{}. --help lists the flags", error.what());
    }

    SettingsAndOperands parsed{.operands = plain.operands};
    const auto options = std::span(app_.parse_order()).subspan(of_earlier_words);
    std::map<const CLI::Option*, size_t> repeats;
    for (size_t k = 0; const auto& [spelled, origin, source] : plain.flags) {
      if (k == options.size() || !options[k]->check_name(spelled)) fail_unknown(spelled, origin);
      const CLI::Option* option = options[k++];
      parsed.settings.add(
          {option->get_single_name(), option->results().at(repeats[option]++), origin, source});
    }
    return parsed;
  }

  [[noreturn]] void fail_unknown(const std::string& spelled, const std::string& origin) const {
    const std::optional<std::string> guess = suggest_flag(spelled.substr(2), flags_);
    fail_usage("{}{} is not a flag of this command. {}", origin, spelled,
               guess ? fmt::format("Did you mean --{}?", *guess) : "--help lists them");
  }

  void include(const Settings& settings, int depth) {
    static const Flags without_effect = {logging_flags()};
    for (const Setting& setting : settings) {
      refuse_pasted_marks(setting.value, setting.origin);
      if (setting.name == "flagfile" || setting.name == "recipe") {
        include(parse_words(included_by(setting, depth)).settings, depth + 1);
      }
      if (setting.name == "flagfile" || find_flag(without_effect, setting.name) != nullptr)
        continue;
      (setting.source == Source::kRecipe ? of_recipes_ : others_).add(setting);
    }
  }

  Arguments included_by(const Setting& setting, int depth) {
    if (depth == kMaxFlagFileDepth) {
      fail_usage("{}flag files are nested more than {} deep. Does {} include itself?",
                 setting.origin, kMaxFlagFileDepth, setting.value);
    }
    if (setting.name == "flagfile") return parse_flag_file(read_flag_file(setting), setting.value);
    const Recipe& recipe = find_named(all_recipes(), setting.value, "recipe");
    count_included(recipe.text.size());
    Arguments arguments = parse_flag_file(recipe.text, fmt::format("recipe {}", recipe.name));
    for (Argument& argument : arguments) argument.source = Source::kRecipe;
    return arguments;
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
    if (bytes_included_ <= kMaxFlagFileBytes) return;
    fail_usage("flag files may hold at most {} together. Check the path, and what they include",
               format_bytes(kMaxFlagFileBytes));
  }

  Flags flags_;
  CLI::App app_;
  Settings of_recipes_;
  Settings others_;
  int64_t bytes_included_ = 0;
};

}  // namespace

Settings parse_arguments(const Arguments& arguments, const Flags& flags) {
  const auto [settings, operands] = parse_with_operands(arguments, flags);
  if (operands.empty()) return settings;
  const std::string& word = operands.front();
  refuse_pasted_marks(word, "");
  if (!word.empty() && trim(word).empty()) {
    fail_usage("an argument is blank. Remove the spaces after a \\ that continues a line");
  }
  fail_usage("\"{}\" is not a flag. A command comes first, then flags as --name=value", word);
}

SettingsAndOperands parse_with_operands(const Arguments& arguments, const Flags& flags) {
  return Parser(flags).parse_all(arguments);
}

}  // namespace tic
