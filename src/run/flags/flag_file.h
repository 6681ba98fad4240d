#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "run/flags/settings.h"

namespace tic {

// The first line of the flags.txt that a run writes.
constexpr std::string_view kFlagsFileHeader =
    "# This run's flags, for --flagfile. Comments are flags that were not set.";

// One word of a command line or a flag file.
struct Argument {
  std::string text;
  std::string origin{};  // This and the next become its Setting's.
  Source source = Source::kUser;
};

using Arguments = std::vector<Argument>;

// A flag file has a flag on each line, whose value runs to the line's end, as in Slim. It may also
// have what a pasted shell command has: quotes, comments, several flags on a line, a closing \.
Arguments parse_flag_file(std::string_view contents, std::string_view file_name);

// Of a run's flags.txt: the flags that were not set, with what the run chose for them.
Settings unset_flags_in(std::string_view contents);

// A run's flags.txt, in the order of the declarations. Flags that are not `set` become comments,
// which show what was `chosen` for them.
std::string write_flag_file(const Flags& flags, const Settings& set, const Settings& chosen);

std::string as_line_of_flag_file(const Setting& setting);  // With no line end.

}  // namespace tic
