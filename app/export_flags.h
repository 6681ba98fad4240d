#pragma once

#include "commands/inference/export.h"
#include "flags/flag.h"

namespace tic {

Flags export_flags(ExportOptions& options);

}  // namespace tic
