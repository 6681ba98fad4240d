#include "io/checkpoints/checkpoint_messages.h"

#include <algorithm>
#include <iterator>

namespace tic {
namespace {

struct DTypeCode {
  DType dtype;
  int code;
};

constexpr DTypeCode kDTypeCodes[] = {{DType::kFloat32, 1},
                                     {DType::kFloat64, 2},
                                     {DType::kInt32, 3},
                                     {DType::kUint8, 4},
                                     {DType::kInt64, 9}};

}  // namespace

std::optional<DType> dtype_from(int code) {
  const auto* row = std::ranges::find(kDTypeCodes, code, &DTypeCode::code);
  return row == std::end(kDTypeCodes) ? std::nullopt : std::optional(row->dtype);
}

int code_of(DType dtype) { return std::ranges::find(kDTypeCodes, dtype, &DTypeCode::dtype)->code; }

Shape shape_from(const proto::TensorShape& message) {
  Shape shape;
  for (const auto& axis : message.axes()) shape.push_back(axis.size());
  return shape;
}

std::optional<Box> box_from(const proto::TensorSlice& message, const Shape& whole) {
  if (message.extents_size() != whole.size()) return std::nullopt;
  Box box;
  for (const auto& extent : message.extents()) {
    const int64_t size = whole[box.start.size()];
    const int64_t length = extent.has_length() ? extent.length() : size;
    if (extent.start() < 0 || length < 0 || length > size - extent.start()) return std::nullopt;
    box.start.push_back(extent.start());
    box.shape.push_back(length);
  }
  return box;
}

}  // namespace tic
