#pragma once

#include "app/flag.h"
#include "convert/options.h"

namespace tic {

// The options must outlive the flags.
Flags convert_flags(ConvertOptions& options);

}  // namespace tic
