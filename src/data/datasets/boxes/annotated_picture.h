#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/image/labelled_box.h"
#include "io/detection/label_map.h"
#include "io/detection/stored_box.h"

namespace tic {

// A picture's boxes, in any layout.
struct AnnotatedPicture {
  std::string location;  // Of its annotation, for messages.
  std::string file;      // The picture's, or its shard's.
  // That which its boxes were measured on. Nothing, where they are stored as fractions.
  std::optional<Size> size;
  LabelledBoxes boxes;
  std::string problem;               // Why it is a bad example, if it is. Begins with its location.
  std::vector<std::string> clipped;  // A line for each box that was cut to fit the picture.
  int bad_boxes = 0;

  // Clips a box that sticks out a little. One that is empty, swapped or far outside makes this a
  // bad example: without it, the model would learn that its object is background.
  void add(const StoredBox& stored, int32_t label);
};

// Fails for a name that the map lacks.
int32_t class_called(const std::string& name, const LabelMap& map, const std::string& location);

// The names in that order, for a dataset with no label map.
LabelMap map_of_names(const std::vector<std::string>& names, const std::string& source);

}  // namespace tic
