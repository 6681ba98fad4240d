#include "run/flags/parser.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <sstream>
#include <utility>

#include "base/files.h"
#include "base/log.h"
#include "base/named.h"
#include "base/text.h"
#include "run/flags/abseil_spellings.h"
#include "run/flags/man_page.h"
#include "run/flags/pasted_marks.h"
#include "run/flags/recipes.h"

namespace tic {
namespace {

constexpr int kMaxFlagFileDepth = 16;
// A total over all files, since files that include each other repeatedly grow exponentially.
constexpr int64_t kMaxFlagFileBytes = 1 << 20;

constexpr size_t kHelpColumn = 34;
constexpr size_t kHelpWidth = 100;

Flags with_common_flags(Flags flags) {
  flags.insert(flags.begin(), flag_file_flags());
  flags.push_back(logging_flags());
  return flags;
}

// CLI11 indents each line of a description, but breaks none.
std::string wrapped_for_help(const std::string& text) {
  std::string wrapped;
  size_t column = kHelpColumn;
  std::istringstream words(text);
  for (std::string word; words >> word; column += word.size() + 1) {
    const bool is_full = column + word.size() > kHelpWidth;
    if (is_full) column = kHelpColumn;
    if (!wrapped.empty()) wrapped += is_full ? '\n' : ' ';
    wrapped += word;
  }
  return wrapped;
}

// CLI11 keeps each value as text, which the flag's binding reads later.
void declare(const Flags& flags, CLI::App& app) {
  app.set_help_flag();
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      if (app.get_option_no_throw("--" + flag.name) != nullptr) continue;  // Two commands have it.
      CLI::Option* option = flag.binding.is_boolean()
                                ? app.add_flag(fmt::format("--{0},--no{0}{{false}}", flag.name))
                                : app.add_option("--" + flag.name);
      option->take_all()
          ->group(std::string(group.title))
          ->option_text(flag.usage())
          ->description(wrapped_for_help(flag.help_with_default()));
    }
  }
}

// A command's introduction has its own usage line, and a flag is shown as Slim spells it.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(kHelpColumn); }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "";
  }
  std::string make_option_name(const CLI::Option* option, bool /*is_positional*/) const override {
    return option->get_option_text();
  }
  std::string make_option_opts(const CLI::Option* /*option*/) const override { return ""; }
};

std::string help_text(std::string_view introduction, const Flags& flags) {
  CLI::App app{std::string(trim(introduction))};
  app.formatter(std::make_shared<HelpFormatter>());
  declare(flags, app);
  return app.help();
}

// For completion: a line for each spelling, with the values that it may take.
std::string flag_list(const Flags& flags) {
  std::string lines;
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      lines += flag.binding.is_boolean()
                   ? fmt::format("--{0}\n--no{0}\n", flag.name)
                   : fmt::format("--{}= {}\n", flag.name, join(flag.binding.choices, " "));
    }
  }
  return lines;
}

// A prefix comes after the longer prefixes that start with it.
constexpr std::string_view kNegations[] = {"disable_", "dont_", "without_", "skip_", "non_", "not_",
                                           "no_",      "non",   "no",       "un",    "async"};

// Opposites that are close in edit distance, and must not be suggested for each other.
constexpr std::pair<std::string_view, std::string_view> kOpposites[] = {
    {"min", "max"}, {"include", "exclude"}, {"start", "end"}, {"input", "output"}};

bool are_opposed(std::string_view a, std::string_view b) {
  const auto has_only = [](std::string_view name, std::string_view word, std::string_view other) {
    return name.find(word) != std::string_view::npos && name.find(other) == std::string_view::npos;
  };
  return std::ranges::any_of(kOpposites, [&](const auto& pair) {
    const auto& [one, other] = pair;
    return (has_only(a, one, other) && has_only(b, other, one)) ||
           (has_only(a, other, one) && has_only(b, one, other));
  });
}

std::optional<std::string> nearest_flag(std::string_view name, const Flags& flags,
                                        bool booleans_only) {
  std::vector<std::string> candidates;
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      if (booleans_only && !flag.binding.is_boolean()) continue;
      if (!are_opposed(name, flag.name)) candidates.push_back(flag.name);
    }
  }
  return nearest(name, candidates);
}

// The flag that an unknown name most likely misspells, with "no" in front if the name is negated.
// Never one that means the opposite.
std::optional<std::string> suggest_flag(std::string_view unknown, const Flags& flags) {
  const std::string name = to_lower(unknown);
  for (const std::string_view negation : kNegations) {
    if (!name.starts_with(negation)) continue;
    const std::string negated = (negation == "async" ? "sync" : "") + name.substr(negation.size());
    const std::optional<std::string> flag = nearest_flag(negated, flags, /*booleans_only=*/true);
    return flag ? std::optional("no" + *flag) : std::nullopt;
  }
  return nearest_flag(name, flags, /*booleans_only=*/false);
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

bool answered_with_help(const Arguments& arguments, std::string_view introduction, Flags flags) {
  const auto has = [&](std::string_view word) {
    return std::ranges::count(arguments, word, &Argument::text) > 0;
  };
  flags = with_common_flags(std::move(flags));
  const bool starts_with_help = !arguments.empty() && arguments.front().text == "help";
  if (starts_with_help || has("--help") || has("-h") || has("--helpfull") || has("--helpshort")) {
    print_result(help_text(introduction, flags));
  } else if (has("--help=man")) {
    print_result(man_section(introduction, flags));
  } else if (has("--help=flags")) {
    print_result(flag_list(flags));
  } else {
    return false;
  }
  return true;
}

FlagGroup flag_file_flags() {
  Binding recipe = ignored("NAME");
  recipe.choices = names_of(all_recipes());
  return {"Flag files",
          {{"flagfile", ignored("PATH"),
            "Reads flags from a file, one on each line. Flags that come later win."},
           {"recipe", recipe,
            "Takes the flags that are not given from one of the built-in flag files: " +
                join(recipe.choices, ", ") + "."}}};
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
