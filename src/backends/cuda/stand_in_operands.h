#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "backends/cuda/staging.h"

namespace tic::cuda {

// Calls `work` while those operands that are all zeros hold random values, and then restores them.
// They are changed in place, since to allocate or free in a step could deadlock with a collective.
void with_stand_ins_for_zeros(const std::vector<std::span<std::byte>>& operands, DType dtype,
                              WatchedStream& stream, Staging& staging,
                              const std::function<void()>& work);

}  // namespace tic::cuda
