#pragma once

#include <string>
#include <vector>

#include "tools/report/run_files.h"

// A row for each run, for scripts. Runs whose flags differ only in the seed form a group.
namespace tic {

std::string report_json(const std::vector<RunFiles>& runs);
std::string report_csv(const std::vector<RunFiles>& runs);

}  // namespace tic
