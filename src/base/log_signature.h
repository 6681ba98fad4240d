#pragma once

#include <string>

namespace tic {

// For processes that write to one log.
struct LogSignature {
  std::string name;  // It comes before each warning and error, unless it is empty.
  bool only_problems = false;
};

void sign_log(LogSignature signature);

}  // namespace tic
