#pragma once

#include <string>
#include <string_view>

#include "run/flags/flag.h"

namespace tic {

// One command's part of the man page, in roff.
std::string man_section(std::string_view introduction, const Flags& flags);

}  // namespace tic
