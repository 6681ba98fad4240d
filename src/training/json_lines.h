#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"

namespace tic {

// One of a run's files that have a JSON object on each line, each with its "step".
class JsonLines {
 public:
  // Forgets the lines after `step`, whose steps are about to be done again.
  JsonLines(fs::path file, int64_t step);

  // A full disk is no reason to stop training: lines that cannot be written go with the next.
  void add(const std::string& object);

  // Any thread may call it.
  void sync() const;

 private:
  const fs::path file_;
  std::string unwritten_;
};

// The whole ones. None, if there is no such file.
std::vector<std::string> json_lines_up_to(const fs::path& file, int64_t step);

}  // namespace tic
