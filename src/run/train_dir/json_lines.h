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

  // Any thread may call it. A failure is only logged, as the checkpoint that follows matters more.
  void sync() const;

 private:
  const fs::path file_;
  std::string unwritten_;
};

// Whether a run may write `file`: it is absent, or a run wrote it. `keys` are some of a line's,
// which together no other program is likely to use.
bool is_free_for_json_lines(const fs::path& file, const std::vector<std::string>& keys);

// The complete lines. None, if there is no such file.
std::vector<std::string> json_lines_up_to(const fs::path& file, int64_t step);

}  // namespace tic
