#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/test_files.h"

namespace tic {

using Json = nlohmann::json;

// A file of Slim's numbers, under tests/fixtures.
inline Json recorded(std::string_view relative_path) {
  return Json::parse(read_file(test_data(relative_path)));
}

inline Json recorded(std::string_view relative_path, const std::string& key) {
  return recorded(relative_path).at(key);
}

inline std::vector<float> flatten(const Json& rows) {
  std::vector<float> values;
  for (const Json& row : rows) values.insert(values.end(), row.begin(), row.end());
  return values;
}

}  // namespace tic
