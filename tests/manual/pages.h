#pragma once

#include <algorithm>
#include <string>

#include "tests/support/program.h"

namespace tic {

// Relative to the project's root.
inline Words manual_pages() {
  Words pages = {"README.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(source_file("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(pages);
  return pages;
}

}  // namespace tic
