#pragma once

#include <optional>

#include "base/tensor_type.h"
#include "io/checkpoints/checkpoint.pb.h"

// Types, shapes and slices, as both versions of TensorFlow's checkpoints store them. What is
// impossible, or of a type that DType lacks, gives nothing.
namespace tic {

struct Box {
  Shape start;
  Shape shape;
};

std::optional<DType> dtype_from(int code);
int code_of(DType dtype);

Shape shape_from(const proto::TensorShape& message);  // Unchecked: see check_stored_shape.
std::optional<Box> box_from(const proto::TensorSlice& message, const Shape& whole);

}  // namespace tic
