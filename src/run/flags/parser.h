#pragma once

#include <string>
#include <vector>

#include "run/flags/flag_file.h"
#include "run/flags/settings.h"

// The command line, through CLI11, in the spellings of Abseil's Python flags that Slim's scripts
// use:
// --name=value, --name value, and for booleans --name and --noname.
namespace tic {

// --flagfile is replaced by what it holds, in place. What a --recipe holds comes first of all, so
// that any other flag wins over it. Refuses unknown flags.
Settings parse_arguments(const Arguments& arguments, const Flags& flags);

// For a command that also takes files: the words that are neither flags nor their values, a lone
// "-" among them, and all words after "--".
struct SettingsAndOperands {
  Settings settings;
  std::vector<std::string> operands;
};

SettingsAndOperands parse_with_operands(const Arguments& arguments, const Flags& flags);

}  // namespace tic
