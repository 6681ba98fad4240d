#pragma once

#include <set>
#include <span>
#include <string>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "data/image/drawing.h"

namespace tic {

// The folder of `predict --draw_dir`.
class DrawnPictures {
 public:
  explicit DrawnPictures(fs::path folder);

  // As a PNG under the picture's own name, with a number if that is taken already. It never
  // replaces a file that this program did not draw.
  void add(const Dataset& pictures, int64_t index, std::span<const Marking> markings);

 private:
  fs::path folder_;
  std::set<std::string> names_;
};

}  // namespace tic
