#pragma once

#include <cstdint>
#include <string_view>

#include "base/files.h"
#include "base/tensor_type.h"

namespace tic {

// 16 GiB of float32, which is room for VGG's logits with the most classes that a dataset may have.
constexpr int64_t kMaxTensorValues = int64_t{1} << 32;

// Fails for a name with a zero byte, which no program that saves tensors writes.
void check_stored_name(std::string_view name, const fs::path& file);

// Fails for a shape that no tensor has, or one past the limit. No size that is computed from a
// shape that passes overflows. `file` and `name` are for the message.
void check_stored_shape(const Shape& shape, const fs::path& file, std::string_view name);

}  // namespace tic
