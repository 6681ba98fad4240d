#pragma once

#include <vector>

#include "app/flag.h"
#include "commands/report.h"

namespace tic {

Flags report_flags(ReportOptions& options);

// A ReadFlags. It takes any flag's name, since a run may be another release's.
std::vector<RecordedFlag> recorded_flags(const fs::path& train_dir);

}  // namespace tic
