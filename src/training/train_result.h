#pragma once

#include <string>

namespace tic {

// Only the chief's has anything in it.
struct TrainResult {
  std::string train_dir;
  std::string last_line;  // For the log, after all else: the best score, if there is one.
  bool is_finished = false;
};

}  // namespace tic
