#pragma once

#include "inference/export.h"
#include "run/flags/flag.h"

namespace tic {

Flags export_flags(ExportOptions& options);

}  // namespace tic
