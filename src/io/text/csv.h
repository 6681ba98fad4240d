#pragma once

#include <string>
#include <string_view>

namespace tic {

// A quoted field. Text that a spreadsheet would run as a formula gets an apostrophe before it.
std::string csv_text(std::string_view text);

}  // namespace tic
