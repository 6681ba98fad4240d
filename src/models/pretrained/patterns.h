#pragma once

#include <fnmatch.h>

#include <string>
#include <string_view>

namespace tic {

// As the shell matches a file's name, with @(this|that) and !(not|these).
inline bool matches_pattern(std::string_view name, const char* pattern) {
  return fnmatch(pattern, std::string(name).c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace tic
