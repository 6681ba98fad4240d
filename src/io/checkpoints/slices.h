#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "base/tensor.h"

// From the slices of a partitioned tensor to the whole.
namespace tic {

struct Slice {
  Shape start;
  Tensor values;
};

// Each slice must lie inside the whole. Fails unless they cover it exactly once, and allocates no
// more than they hold. `checkpoint` and `name` are for that message.
Tensor join_slices(const TensorType& whole, const std::vector<Slice>& slices,
                   const fs::path& checkpoint, const std::string& name);

}  // namespace tic
