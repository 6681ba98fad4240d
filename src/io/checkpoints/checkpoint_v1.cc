// The reader of TensorFlow's V1 checkpoints.

#include <algorithm>
#include <climits>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/checkpoints/checkpoint_messages.h"
#include "io/checkpoints/slices.h"
#include "io/checkpoints/stored_shape.h"
#include "io/checkpoints/stored_tensors.h"
#include "io/checkpoints/table.h"

namespace tic {
namespace {

using Saved = proto::SavedEntry;

template <typename T, typename List>
std::optional<Tensor> tensor_of(const List& list, const Shape& shape) {
  if (list.size() != element_count(shape)) return std::nullopt;
  const TensorType type{dtype_of<T>(), shape};
  Tensor tensor(type, allocate_on_host(type.bytes()));
  std::ranges::copy(list, tensor.values<T>().begin());
  return tensor;
}

// Nothing, unless the values fill the shape.
std::optional<Tensor> tensor_from(const Saved::Values& values, DType dtype, const Shape& shape) {
  switch (dtype) {
    case DType::kFloat32:
      return tensor_of<float>(values.floats(), shape);
    case DType::kFloat64:
      return tensor_of<double>(values.doubles(), shape);
    case DType::kInt32:
      return tensor_of<int32_t>(values.int32s(), shape);
    case DType::kUint8:
      return tensor_of<uint8_t>(values.int32s(), shape);
    case DType::kInt64:
      return tensor_of<int64_t>(values.int64s(), shape);
    default:
      return std::nullopt;
  }
}

// Gathers the slices of each tensor, which may lie in several shards.
class SliceCollector {
 public:
  void add_shard(const fs::path& file) {
    file_ = file;
    bool has_contents = false;
    visit_table(file, [&](std::string_view key, std::string_view value) {
      Saved entry;
      expect(value.size() <= INT_MAX && entry.ParseFromArray(value.data(), value.size()),
             "an entry", "is malformed");
      if (!key.empty()) return add_slice(entry.slice());
      has_contents = entry.has_contents();
      expect(has_contents, "the list of tensors", "is missing");
      for (const auto& tensor : entry.contents().tensors()) declare(tensor);
    });
    expect(has_contents, "the list of tensors", "is missing");
  }

  StoredTensors join(const fs::path& prefix) {
    NamedTensors tensors;
    for (const auto& [name, type] : types_) {
      tensors[name] = join_slices(type, slices_[name], prefix, name);
    }
    return {types_, [tensors](const std::string& name) { return tensors.at(name); }};
  }

 private:
  void expect(bool holds, std::string_view subject, std::string_view problem) const {
    if (holds) return;
    fail("{} cannot be used: {} {}. Save or copy the checkpoint again", file_.string(), subject,
         problem);
  }

  void declare(const Saved::Contents::Tensor& tensor) {
    check_stored_name(tensor.name(), file_);
    const std::optional<DType> dtype = dtype_from(tensor.dtype());
    if (!dtype) {
      left_out_.insert(tensor.name());
      return;
    }
    const TensorType type{*dtype, shape_from(tensor.shape())};
    check_stored_shape(type.shape, file_, tensor.name());
    const TensorType& known = types_.try_emplace(tensor.name(), type).first->second;
    expect(known == type, tensor.name(), "has another shape in an earlier shard");
  }

  void add_slice(const Saved::Slice& slice) {
    const std::string& name = slice.name();
    if (left_out_.contains(name)) return;
    expect(types_.contains(name), "a slice", "belongs to no listed tensor");
    const TensorType& whole = types_.at(name);
    const std::optional<Box> box = box_from(slice.box(), whole.shape);
    expect(box.has_value(), name, "has a slice outside its shape");
    const std::optional<Tensor> values = tensor_from(slice.values(), whole.dtype, box->shape);
    expect(values.has_value(), name, "has a size that does not fit its shape");
    slices_[name].push_back({box->start, *values});
  }

  fs::path file_;
  StoredTypes types_;
  std::set<std::string> left_out_;
  std::map<std::string, std::vector<Slice>> slices_;
};

}  // namespace

StoredTensors open_v1_checkpoint(const fs::path& prefix) {
  SliceCollector collector;
  for (const fs::path& file : v1_files(prefix)) {
    if (!is_file(file)) {
      fail("{} is missing, and holds some of the checkpoint. Put it beside the other shards",
           file.string());
    }
    collector.add_shard(file);
  }
  return collector.join(prefix);
}

}  // namespace tic
