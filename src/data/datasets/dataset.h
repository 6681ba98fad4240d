#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace tic {

struct RawImageShape {
  int height = 0;
  int width = 0;
  int channels = 0;
};

struct EncodedExample {
  std::string bytes;                  // A picture file's contents, or bare pixels.
  std::optional<RawImageShape> raw;   // Set for bare pixels, which `bytes` then holds exactly.
  int64_t label = 0;                  // After --labels_offset, and always below the class count.
  bool exif_rotation = false;         // Whether to turn it upright, if its EXIF data says how.
  std::string stored_name;            // Of the file that a record was made from, if it says.
  uint64_t source_hash = 0;           // Of that file's contents, if `convert` has encoded it again.
  std::vector<int64_t> other_labels;  // For each head of a model file after its first.
};

// A fault that lies in one example, and so is there whenever it is read. Others may stand in for
// such an example. A disk or a network that fails is a plain Error, which stops the run.
class BadExample : public Error {
 public:
  explicit BadExample(const std::string& message) : Error(ExitStatus::kFailed, message) {}
};

// For messages: "train-00002-of-00005, record 17 (cat.jpg)", or just the location.
inline std::string with_stored_name(const std::string& location, const std::string& name) {
  return name.empty() ? location : location + " (" + name + ")";
}

struct BadFile {
  std::string path;
  std::string message;  // Names the file.
};

// What holds for every example of a split.
struct DatasetInfo {
  std::string layout;  // For the log: "TFRecords (flowers)", "class folders", "idx files".
  std::string split;
  int num_classes = 0;                   // After --labels_offset.
  std::vector<std::string> class_names;  // One for each class; its number if it has no name.
  int channels = 3;                      // What the pictures are decoded to: 1 or 3.
  std::vector<BadFile> bad_files;        // Shards that gave none of their examples, or only some.
  std::vector<std::vector<std::string>> other_class_names;  // For each head after the first.
  std::vector<std::string> stored_splits;                   // All that the dataset itself has.
  double hold_out_fraction = 0;                             // Of `train`, as the options ask.
  bool is_loose = false;                                    // Whether each example is a file.
  std::string folder;  // Absolute. Where a relative Dataset::file starts.

  size_t heads() const { return 1 + other_class_names.size(); }
  const std::vector<std::string>& names_of_head(size_t head) const {
    return head == 0 ? class_names : other_class_names[head - 1];
  }

  void add_head(const std::vector<std::string>& names) {
    if (num_classes > 0) return other_class_names.push_back(names);
    num_classes = static_cast<int>(names.size());
    class_names = names;
  }
};

constexpr int32_t kUnknownLabel = -1;

using Indices = std::vector<int64_t>;  // Of examples.

// One split of a dataset, never empty. Thread-safe.
class Dataset {
 public:
  virtual ~Dataset() = default;

  virtual const DatasetInfo& info() const = 0;
  virtual int64_t size() const = 0;

  // Fails with a message that begins with location(index).
  virtual EncodedExample read(int64_t index) const = 0;

  // The one that read gives, or kUnknownLabel. A layout that knows it need not read.
  virtual int64_t label(int64_t index) const { return read(index).label; }

  // For messages: "flowers_train_00002-of-00005.tfrecord, record 17", or a picture's path.
  virtual std::string location(int64_t index) const = 0;

  // The one that holds the example, as the dataset names it. Empty if it is read from memory.
  virtual std::string_view file(int64_t /*index*/) const { return {}; }

  // The lengths of the runs of consecutive examples that lie in one file. They sum to size().
  virtual std::vector<int64_t> shard_sizes() const { return {size()}; }

  // The same examples, for a thread whose read may outlast this object. Null if there are none
  // such.
  virtual std::shared_ptr<const Dataset> share() const { return nullptr; }
};

}  // namespace tic
