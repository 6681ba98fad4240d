#pragma once

#include <string_view>

#include "run/flags/flag_file.h"

namespace tic {

// Replaces this process by a new run of the same command.
[[noreturn]] void restart(std::string_view command, const Arguments& arguments);

}  // namespace tic
