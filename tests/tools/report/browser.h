#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace tic {

// Headless Chromium, if it is on the PATH.
std::optional<fs::path> find_browser();
constexpr std::string_view kNoBrowser =
    "needs chromium, which scripts/install_packages.sh installs";

struct Visit {
  std::string answer;                // JSON.
  std::vector<std::string> console;  // Uncaught errors and refused requests come here too.
  std::vector<std::string> requests;
};

// Opens the page, and once it has loaded runs `probe`, the body of a JavaScript function. That may
// use all(selector), one(selector), texts(selector), and rows(selector) for a table's cells.
Visit visit(const fs::path& page, std::string_view probe);

}  // namespace tic
