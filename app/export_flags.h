#pragma once

#include "app/flag.h"
#include "commands/inference/export.h"

namespace tic {

Flags export_flags(ExportOptions& options);

}  // namespace tic
