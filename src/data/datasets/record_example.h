#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "data/datasets/label_index.h"
#include "io/records/tfrecord.h"

// What one record of a dataset holds. Every failure is a BadExample that begins with its location.
namespace tic {

constexpr std::string_view kSourceHashKey = "image/source_hash";
// Lists the keys that hold tags as ids, however many a record has.
constexpr std::string_view kTagKeysKey = "image/multi_label_keys";

// --image_key and --label_key. An empty one means Slim's key, or else TFDS's.
struct RecordKeys {
  std::string image;
  std::vector<std::string> labels{""};  // One for each head.

  RecordKeys of_head(size_t head) const { return {image, {labels[head]}}; }
};

// Whether the key is Slim's or TFDS's, which an empty key stands for.
bool is_usual_label_key(std::string_view key);

struct RecordLocation {
  const fs::path& shard;
  int64_t number;  // From 0.

  std::string text() const;
};

// The label under the first key. Also checks that the record has a picture.
StoredLabel stored_label(const Record& record, RecordLocation location, const RecordKeys& keys);

struct UnpackedRecord {
  EncodedExample example;  // With no targets yet.
  std::vector<StoredLabel> stored_labels;
};

// `usual_shape` is for bare pixels whose record states no size.
UnpackedRecord unpack_record(const Record& record, RecordLocation location, const RecordKeys& keys,
                             std::optional<RawImageShape> usual_shape);

}  // namespace tic
