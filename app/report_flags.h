#pragma once

#include "run/flags/flag.h"
#include "tools/report/report.h"

namespace tic {

Flags report_flags(ReportOptions& options);

}  // namespace tic
