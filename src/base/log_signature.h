#pragma once

#include <string>

namespace tic {

// A prefix that tells apart the processes that share one log.
struct LogSignature {
  std::string name;  // It comes before each warning and error, unless it is empty.
  bool only_problems = false;
};

void sign_log(LogSignature signature);

}  // namespace tic
