#pragma once

#include "run/flags/flag.h"

// The flags that every command has, and that set no option.
namespace tic {

FlagGroup flag_file_flags();
FlagGroup logging_flags();

Flags with_common_flags(Flags flags);  // With both groups.

}  // namespace tic
