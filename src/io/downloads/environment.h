#pragma once

#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>

#include "base/text.h"

namespace tic {

// The value of the first of these environment variables that has one.
inline std::optional<std::string> first_env_value(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && !trim(value).empty()) return std::string(trim(value));
  }
  return std::nullopt;
}

}  // namespace tic
