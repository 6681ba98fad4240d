#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/tensor_type.h"
#include "io/detection/stored_box.h"

// One picture's annotation in Pascal VOC's XML, which labelImg also writes.
namespace tic {

struct VocObject {
  std::string name;
  StoredBox box;  // In pixels.
};

struct VocAnnotation {
  std::string filename;
  std::optional<Size> size;  // Nothing if it is missing or zero.
  std::vector<VocObject> objects;
};

// Nothing for XML of another kind. Errors begin "<file>, line N: ".
std::optional<VocAnnotation> read_voc_annotation(const fs::path& file);

}  // namespace tic
