#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/report/run_files.h"

namespace tic {

// One HTML file that needs no other. The runs are data in it, which its script draws.
std::string report_page(const std::vector<RunFiles>& runs);

// Whether a file that starts so is such a page, of this release or an earlier one.
bool is_report_page(std::string_view start);

}  // namespace tic
