#include "run/flags/help.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "run/flags/man_page.h"
#include "run/flags/parser_flags.h"

namespace tic {
namespace {

constexpr size_t kHelpColumn = 34;
constexpr size_t kHelpWidth = 100;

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
  app.set_help_flag();
  for (const FlagGroup& group : flags) {
    for (const Flag& flag : group.flags) {
      if (app.get_option_no_throw("--" + flag.name) != nullptr) continue;  // Two commands have it.
      // CLI11 indents each line of a description, but breaks none.
      app.add_option("--" + flag.name)
          ->group(std::string(group.title))
          ->option_text(flag.usage())
          ->description(join(wrap_lines(flag.help_with_default(), kHelpWidth - kHelpColumn), "\n"));
    }
  }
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

}  // namespace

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

}  // namespace tic
