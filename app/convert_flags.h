#pragma once

#include "convert/options.h"
#include "flags/flag.h"

namespace tic {

// The options must outlive the flags.
Flags convert_flags(ConvertOptions& options);

}  // namespace tic
