#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tools/report/curve.h"

namespace tic {

// What metrics.jsonl or validation.jsonl holds.
struct History {
  using Curves = std::map<std::string, Curve, std::less<>>;

  Curves curves;                        // One for each key that has numbers.
  std::map<std::string, Curves> heads;  // Likewise, for each of a model file's heads.
  int64_t unreadable_lines = 0;         // Such as one that a crash cut off.
};

History parse_history(std::string_view contents);

}  // namespace tic
