#pragma once

#include <string>
#include <string_view>

#include "app/arguments.h"
#include "app/flag.h"

namespace tic {

// The introduction, then the flags by group. Their present values are shown as the defaults.
std::string help_text(std::string_view introduction, const Flags& flags);

// Prints it, if that is what the arguments ask for. With --help=man or --help=flags, it prints the
// same for the man page or for completion.
bool answered_with_help(const Arguments& arguments, std::string_view introduction, Flags flags);

}  // namespace tic
