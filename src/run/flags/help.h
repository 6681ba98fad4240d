#pragma once

#include <string_view>

#include "run/flags/flag.h"
#include "run/flags/flag_file.h"

namespace tic {

// Prints the introduction and the flags, if that is what the arguments ask for. Their present
// values are shown as the defaults. --help=man and --help=flags serve the man page and completion.
bool answered_with_help(const Arguments& arguments, std::string_view introduction, Flags flags);

}  // namespace tic
