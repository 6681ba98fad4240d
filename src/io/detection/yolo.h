#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "io/detection/stored_box.h"

// The files of a dataset for Darknet or Ultralytics. Errors begin "<file>, line N: ".
namespace tic {

struct YoloObject {
  int line = 0;
  int32_t label = 0;  // From 0.
  StoredBox box;      // In fractions of the picture.
};

// A row is a class, and then a box's centre and sides, or the points of an outline. In a set with
// key points, what follows the box is passed over.
std::vector<YoloObject> read_yolo_labels(const fs::path& file, bool has_key_points);

// Usually data.yaml.
struct YoloDescription {
  std::vector<std::string> names;
  std::string root;                                        // Its `path`, if it has one.
  std::map<std::string, std::vector<std::string>> splits;  // Folders, or lists of pictures.
  bool has_key_points = false;
};

// Nothing for YAML that names no classes.
std::optional<YoloDescription> read_yolo_description(const fs::path& file);

}  // namespace tic
