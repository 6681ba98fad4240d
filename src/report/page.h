#pragma once

#include <string>
#include <vector>

#include "report/run_files.h"

namespace tic {

// One HTML file that needs no other. The runs are data in it, which its script draws.
std::string report_page(const std::vector<RunFiles>& runs);

}  // namespace tic
