#pragma once

#include <cstddef>

namespace tic {

// The cores that this process may use: its affinity mask, capped by its container's CPU quota.
int available_cores();

// The bytes that this process could still take without swapping, within its container's limit
// and its share.
size_t available_memory();

size_t peak_memory_bytes();  // Of this process, resident.

// Leaves this process an equal share of the memory that is free now. The share does not shrink as
// the other processes take theirs, so it does not matter which of them allocates first.
void share_memory_among(int processes);
int memory_sharers();

}  // namespace tic
