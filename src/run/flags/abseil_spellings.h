#pragma once

#include <string>
#include <vector>

#include "run/flags/flag.h"
#include "run/flags/flag_file.h"

namespace tic {

struct NormalizedArguments {
  std::vector<std::string> words;     // For CLI11.
  Arguments flags;                    // Each flag among them, in order, with its origin.
  std::vector<std::string> operands;  // Kept from CLI11, which would split a file named [a,b].
};

// Rewrites what Abseil takes and CLI11 does not, or takes otherwise: a single dash, dashes for
// underscores, spaces around the =, an empty value, and a boolean's value as a word of its own.
NormalizedArguments normalize_abseil_arguments(const Arguments& arguments, const Flags& flags);

}  // namespace tic
