#pragma once

#include <cstdint>

#include "base/tensor.h"
#include "data/datasets/dataset.h"
#include "kernels/formulas/colour.h"

namespace tic {

// A formulas::Jitter for each example.
inline TensorType jitter_type(int64_t batch) {
  return floats({batch, sizeof(formulas::Jitter) / sizeof(float)});
}

// What the host hands to a device: pictures cut to size, and each example's random parameters.
// Colour and scaling happen in the graph. All tensors are on the host.
struct Batch {
  // [batch, height, width, dataset channels], from 0 to 255: bytes or floats.
  Tensor images;
  Tensor jitter;         // Of jitter_type(batch).
  Tensor keys;           // int64 [batch]: random bits, from which the graph draws dropout masks.
  NamedTensors targets;  // Each of DatasetInfo::targets, with a first axis for the batch.
  Tensor picture_sizes;  // int64 [batch, 2]: the height and width of each whole picture.
  // How many rows are real. Only the last batch of an evaluation has fewer than all; its other
  // rows are zeros.
  int64_t examples = 0;

  Size picture_size(int64_t row) const {
    const std::span<const int64_t> sides = picture_sizes.values<int64_t>();
    return {sides[2 * row], sides[2 * row + 1]};
  }
};

// One example's part of a batch's tensor. It shares the memory.
inline Tensor row_view(const Tensor& tensor, int64_t row) {
  const TensorType type{tensor.type().dtype, {tensor.shape().begin() + 1, tensor.shape().end()}};
  return tensor.view(row * type.bytes(), type);
}

// Of a dataset that has them. They share the batch's memory.
inline std::span<LabelledBox> boxes_in(const Batch& batch, int64_t row) {
  return boxes_in(row_view(batch.targets.at(kBoxesTarget), row));
}

}  // namespace tic
