#pragma once

#include <string>
#include <vector>

namespace tic {

using TableRow = std::vector<std::string>;

// The first row holds the titles. The columns from `first_number` on are aligned to the right.
std::string text_table(const std::vector<TableRow>& rows, size_t first_number);

}  // namespace tic
