#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/detection/stored_box.h"
#include "io/records/example.h"

// The objects of one TFRecord, under the Object Detection API's keys.
namespace tic {

// As a label key, it stands for all of those.
constexpr std::string_view kObjectsKey = "image/object/*";

bool has_objects(const Example& example);

// Just those features and the picture's name, for a shard's index.
std::string serialize_objects(const Example& example, const std::string& name);

struct RecordObject {
  StoredBox box;  // In fractions of the picture.
  std::optional<int64_t> id;
  std::string text;
};

struct RecordObjects {
  std::string name;
  std::vector<RecordObject> objects;
  std::string problem;  // Why there are none, if they cannot be read.
};

RecordObjects parse_objects(std::string_view serialized);

}  // namespace tic
