#pragma once

#include <cstddef>

namespace tic {

// The cores that this process may use: its affinity mask, capped by its container's CPU quota.
int available_cores();

// The bytes that this process could still take without swapping, within its container's limit.
size_t available_memory();

}  // namespace tic
