#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "run/flags/flag.h"

namespace tic {

// The flag that an unknown name most likely misspells, with "no" in front if the name is negated.
// Never one that means the opposite.
std::optional<std::string> suggest_flag(std::string_view unknown, const Flags& flags);

}  // namespace tic
