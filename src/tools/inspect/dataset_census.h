#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "data/datasets/dataset.h"

namespace tic {

struct BadPicture {
  std::string location;
  std::string message;  // Begins with the location.
};

// What reading and decoding every example shows. The sizes and formats are the good examples'.
struct Census {
  std::vector<int64_t> per_class;
  std::map<std::pair<int64_t, int64_t>, int64_t> per_size;  // By height and width.
  std::map<std::string, int64_t> per_format;
  std::vector<BadPicture> problems;  // In the dataset's order.
};

Census take_census(const Dataset& dataset, int threads);

}  // namespace tic
