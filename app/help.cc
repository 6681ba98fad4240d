#include "app/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "app/man_page.h"
#include "base/log.h"
#include "base/text.h"

namespace tic {
namespace {

constexpr size_t kHelpColumn = 34;
constexpr size_t kLineWidth = 100;

std::string wrap(const std::string& text) {
  std::string wrapped;
  size_t column = kHelpColumn;
  std::istringstream words(text);
  for (std::string word; words >> word; column += word.size()) {
    if (column + 1 + word.size() > kLineWidth) {
      wrapped += "\n" + std::string(kHelpColumn, ' ');
      column = kHelpColumn;
    } else if (!wrapped.empty()) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
  }
  return wrapped;
}

std::string describe(const Flag& flag) {
  std::string usage = "  " + flag.usage();
  usage += usage.size() < kHelpColumn - 1 ? std::string(kHelpColumn - usage.size(), ' ')
                                          : "\n" + std::string(kHelpColumn, ' ');
  return usage + wrap(flag.help_with_default()) + "\n";
}

// For completion: a line for each spelling, with the values that it may take.
std::string flag_list(const Flags& flags) {
  std::string lines;
  for (const FlagGroup& group : flags) {
    for (const auto& [name, binding, help] : group.flags) {
      lines += binding.is_boolean() ? fmt::format("--{0}\n--no{0}\n", name)
                                    : fmt::format("--{}= {}\n", name, join(binding.choices, " "));
    }
  }
  return lines;
}

}  // namespace

std::string help_text(std::string_view introduction, const Flags& flags) {
  std::string text(introduction);
  for (const FlagGroup& group : flags) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags) text += describe(flag);
  }
  return text;
}

bool answered_with_help(const Arguments& arguments, std::string_view introduction, Flags flags) {
  const auto has = [&](std::string_view word) {
    return std::ranges::count(arguments, word, &Argument::text) > 0;
  };
  flags.insert(flags.begin(), flag_file_flags());
  flags.push_back(logging_flags());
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

}  // namespace tic
