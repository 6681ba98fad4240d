#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/tensor.h"
#include "data/image/levels.h"

namespace tic {

struct RawImageShape {
  int height = 0;
  int width = 0;
  int channels = 0;
};

struct EncodedExample {
  std::string bytes;                 // A picture file's contents, or bare pixels.
  std::optional<RawImageShape> raw;  // Set for bare pixels, which `bytes` then holds exactly.
  Tensors targets;                   // In the order of DatasetInfo::targets.
  bool exif_rotation = false;        // Whether to apply the EXIF orientation.
  std::string stored_name;           // Of a record's source file, if the record has it.
  uint64_t source_hash = 0;          // Of that file's contents, if `convert` has encoded it again.
  LevelMapping levels{};             // Set by with_levels.

  // After --labels_offset, and always below the class count.
  int32_t label(size_t head = 0) const { return targets.at(head).values<int32_t>()[0]; }

  std::string target_bytes() const;  // Those of each target, end to end.
};

}  // namespace tic
