#include "io/checkpoints/slices.h"

#include <cstring>

#include "base/error.h"

namespace tic {
namespace {

// Where a slice's element lies in the whole tensor. Both are counted row-major.
int64_t position_in_whole(int64_t element, const Slice& slice, const Shape& whole) {
  const Shape& shape = slice.values.shape();
  int64_t position = 0;
  int64_t stride = 1;
  for (int axis = static_cast<int>(whole.size()) - 1; axis >= 0; --axis) {
    position += (slice.start[axis] + element % shape[axis]) * stride;
    element /= shape[axis];
    stride *= whole[axis];
  }
  return position;
}

}  // namespace

Tensor join_slices(const TensorType& whole, const std::vector<Slice>& slices,
                   const fs::path& checkpoint, const std::string& name) {
  if (slices.size() == 1 && slices.front().values.type() == whole) return slices.front().values;

  int64_t held = 0;
  for (const Slice& slice : slices) held += slice.values.type().elements();
  if (held < whole.elements()) {
    fail("{}: {} lacks some of its slices. Save or copy the checkpoint again", checkpoint.string(),
         name);
  }

  Tensor joined = Tensor::zeros(whole);
  const size_t element_bytes = size_of(whole.dtype);
  std::vector<bool> filled(whole.elements());
  for (const Slice& slice : slices) {
    const int64_t elements = slice.values.type().elements();
    for (int64_t from = 0; from < elements; ++from) {
      const int64_t to = position_in_whole(from, slice, whole.shape);
      if (filled[to]) {
        fail("{}: {} has slices that overlap. Save the checkpoint again", checkpoint.string(),
             name);
      }
      filled[to] = true;
      std::memcpy(joined.data() + to * element_bytes, slice.values.data() + from * element_bytes,
                  element_bytes);
    }
  }
  return joined;
}

}  // namespace tic
