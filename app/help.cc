#include "app/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/log.h"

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
  const Binding& binding = flag.binding;
  std::string usage = binding.is_boolean()
                          ? fmt::format("  --[no]{}", flag.name)
                          : fmt::format("  --{}={}", flag.name, binding.placeholder);
  usage += usage.size() < kHelpColumn - 1 ? std::string(kHelpColumn - usage.size(), ' ')
                                          : "\n" + std::string(kHelpColumn, ' ');
  const auto value = binding.get ? binding.get() : std::nullopt;
  return usage + wrap(value ? fmt::format("{} Default: {}.", flag.help, *value) : flag.help) + "\n";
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
  const auto asks_for_help = [](const Argument& argument) {
    const std::string& word = argument.text;
    return word == "--help" || word == "-h" || word == "--helpfull" || word == "--helpshort";
  };
  const bool starts_with_help = !arguments.empty() && arguments.front().text == "help";
  if (!starts_with_help && std::ranges::none_of(arguments, asks_for_help)) return false;
  flags.insert(flags.begin(), flag_file_flags());
  flags.push_back(logging_flags());
  print_result(help_text(introduction, flags));
  return true;
}

}  // namespace tic
