#pragma once

#include "data/convert/options.h"
#include "run/flags/flag.h"

namespace tic {

// The options must outlive the flags.
Flags convert_flags(ConvertOptions& options);

}  // namespace tic
