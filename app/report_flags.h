#pragma once

#include "commands/report.h"
#include "flags/flag.h"

namespace tic {

Flags report_flags(ReportOptions& options);

}  // namespace tic
