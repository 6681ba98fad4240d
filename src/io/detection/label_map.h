#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"

namespace tic {

// Classes count from 0, and the ids that users see from 1, as 0 is the background's.
constexpr int64_t id_of_class(int64_t label) { return label + 1; }

// A detector's classes.
struct LabelMap {
  std::string source;              // For messages.
  std::vector<std::string> names;  // Of each class. An id that the map skips is named by itself.
  std::vector<bool> is_listed;
  std::map<std::string, int32_t, std::less<>> class_of_name;  // By its name and its display name.

  void add(int32_t id, const std::string& name);
};

// One of the Object Detection API's .pbtxt files. A class goes by its display name, if it has one.
LabelMap read_label_map(const fs::path& file);

// For a model with more classes than are named.
std::vector<std::string> with_unused_classes(std::vector<std::string> names, int classes);

}  // namespace tic
