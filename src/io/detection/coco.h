#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "io/detection/stored_box.h"

// COCO's annotations of objects, as in instances_train2014.json.
namespace tic {

struct CocoPicture {
  std::string id;  // A number in COCO itself, but some tools write names.
  std::string file_name;
  double height = 0;
  double width = 0;
};

struct CocoObject {
  std::string picture_id;
  int64_t category_id = 0;
  StoredBox box;  // In pixels.
};

struct CocoCategory {
  int64_t id = 0;
  std::string name;
};

struct CocoInstances {
  std::vector<CocoPicture> pictures;
  std::vector<CocoObject> objects;
  std::vector<CocoCategory> categories;
};

// What each object must have.
enum class CocoNeed { kArea, kBox };

// The masks are passed over, as they would take gigabytes. Errors name the entry.
CocoInstances read_coco_instances(const fs::path& file, CocoNeed need);

}  // namespace tic
