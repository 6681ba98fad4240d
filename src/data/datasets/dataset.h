#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/tensor.h"
#include "data/image/encoded_example.h"
#include "data/image/labelled_box.h"
#include "data/image/levels.h"

namespace tic {

// What a head learns to predict, such as a class. The pipeline only copies it into batches, and the
// task gives it meaning.
struct TargetInfo {
  std::string name;                      // Its key in Batch::targets.
  TensorType type;                       // Of one example.
  std::vector<std::string> class_names;  // After --labels_offset. A number, if it has no name.
  bool is_multi_label = false;           // Whether an example may have any number of the classes.
  bool has_boxes = false;  // Whether it is LabelledBoxes, of any number up to its type's.
};

// A label is a target that holds one class id. A dataset has one for each head that asks for it.
inline std::string label_target_name(size_t head) { return fmt::format("labels_{}", head); }
inline Tensor label_target(int64_t label) { return Tensor::scalar(static_cast<int32_t>(label)); }

constexpr const char* kBoxesTarget = "boxes";

constexpr int32_t kUnknownLabel = -1;

// Tags are a target with any number of class ids, padded with kUnknownLabel to the split's `width`.
inline Tensor tags_target(std::vector<int32_t> ids, int64_t width) {
  ids.resize(width, kUnknownLabel);
  return Tensor::of({width}, ids);
}

// The class ids in one example's label or tags.
inline std::vector<int32_t> class_ids_in(const Tensor& target) {
  const std::span<const int32_t> ids = target.values<int32_t>();
  return {ids.begin(), std::ranges::find(ids, kUnknownLabel)};
}

// Each once, in rising order.
std::vector<int32_t> classes_of(std::span<const LabelledBox> boxes);
// Of one example's target of any kind.
std::vector<int32_t> classes_shown(const TargetInfo& info, const Tensor& target);

// An example that is corrupt, and so fails on every read. Another example may replace it. A disk or
// a network that fails is a plain Error, which stops the run.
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
  std::vector<TargetInfo> targets;
  int channels = 3;                        // What the pictures are decoded to: 1 or 3.
  std::vector<BadFile> bad_files;          // Shards that gave none of their examples, or only some.
  std::vector<std::string> clipped_boxes;  // A line for each that reached outside its picture.
  std::vector<std::string> stored_splits;  // All that the dataset itself has.
  double hold_out_fraction = 0;            // Of `train`, as the options ask.
  bool is_loose = false;                   // Whether each example is a file.
  std::string folder;                      // Absolute. Where a relative Dataset::file starts.

  const std::vector<std::string>& class_names(size_t head = 0) const {
    return targets.at(head).class_names;
  }
  int num_classes(size_t head = 0) const { return static_cast<int>(class_names(head).size()); }

  void add_label_target(std::vector<std::string> class_names) {
    targets.push_back({label_target_name(targets.size()), {DType::kInt32}, std::move(class_names)});
  }
  // `width` is at least one, and at least any example's number of tags.
  void add_tags_target(std::vector<std::string> class_names, int64_t width) {
    targets.push_back({label_target_name(targets.size()),
                       {DType::kInt32, {width}},
                       std::move(class_names),
                       /*is_multi_label=*/true});
  }
  // A dataset with boxes has no other target.
  void add_boxes_target(std::vector<std::string> class_names, int64_t most_boxes) {
    targets.push_back({.name = kBoxesTarget,
                       .type = boxes_type(most_boxes),
                       .class_names = std::move(class_names),
                       .has_boxes = true});
  }
  bool has_boxes() const { return !targets.empty() && targets.front().has_boxes; }
};

using Indices = std::vector<int64_t>;  // Of examples.

// One split of a dataset, never empty. Thread-safe.
class Dataset {
 public:
  virtual ~Dataset() = default;

  virtual const DatasetInfo& info() const = 0;
  virtual int64_t size() const = 0;

  // Fails with a message that begins with location(index).
  virtual EncodedExample read(int64_t index) const = 0;

  // The first head's, or kUnknownLabel. Sampling and the hold-out balance by it, so a layout that
  // knows it should not read the example.
  virtual int64_t label(int64_t index) const { return read(index).label(); }
  // All of the first head's class ids, in rising order. A layout with tags overrides it likewise,
  // and gives the first of them as its label.
  virtual std::vector<int32_t> tags(int64_t index) const {
    const auto id = static_cast<int32_t>(label(index));
    return id == kUnknownLabel ? std::vector<int32_t>() : std::vector{id};
  }

  // Without reading the example. None, unless the dataset has boxes.
  virtual LabelledBoxes boxes(int64_t /*index*/) const { return {}; }

  // For messages: "flowers_train_00002-of-00005.tfrecord, record 17", or a picture's path.
  virtual std::string location(int64_t index) const = 0;

  // The file that holds the example, as the dataset names it. Empty for an example in memory.
  virtual std::string_view file(int64_t /*index*/) const { return {}; }

  // The lengths of the runs of consecutive examples that lie in one file. They sum to size().
  virtual std::vector<int64_t> shard_sizes() const { return {size()}; }

  // A handle on the same examples, for a thread whose read may outlast this object. May be null.
  virtual std::shared_ptr<const Dataset> share() const { return nullptr; }
};

inline Indices all_indices(const Dataset& dataset) {
  Indices indices(dataset.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// The group by which to balance each example: its label, or of several tags the rarest in the
// split. Those with no tag are a group after the last class. No layout reads a picture for this.
std::vector<int32_t> strata_of(const Dataset& dataset);

// How many examples have each class of the first head.
std::vector<int64_t> class_counts(const Dataset& dataset);

// The names of the example's classes, with commas between them.
std::string class_name_of(const Dataset& dataset, int64_t index);

// Whether the stored split is train, and validation is to be held out of it.
inline bool needs_hold_out(const DatasetInfo& stored) {
  return stored.split == "train" && stored.hold_out_fraction > 0;
}

}  // namespace tic
