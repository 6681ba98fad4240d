#include "run/flags/man_page.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tic {
namespace {

// A line that roff prints as it is, whatever it starts with.
std::string as_text(std::string_view line) {
  std::string escaped = "\\&";
  for (const char letter : line) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

}  // namespace

std::string man_section(std::string_view introduction, const Flags& flags) {
  std::string page;
  for (const std::string& line : split_lines(introduction)) {
    if (line.empty()) {
      page += ".PP\n";
    } else if (line.starts_with(' ')) {
      page += fmt::format(".nf\n{}\n.fi\n", as_text(line));
    } else {
      page += as_text(line) + "\n";
    }
  }
  for (const FlagGroup& group : flags) {
    page += fmt::format(".SS {}\n", as_text(group.title));
    for (const Flag& flag : group.flags) {
      page +=
          fmt::format(".TP\n.B {}\n{}\n", as_text(flag.usage()), as_text(flag.help_with_default()));
    }
  }
  return page;
}

}  // namespace tic
