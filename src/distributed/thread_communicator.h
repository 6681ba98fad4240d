#pragma once

#include <memory>
#include <vector>

#include "runtime/communicator.h"

namespace tic {

// Links `size` threads of this process, whose tensors are in host memory. Element k is rank k's.
std::vector<std::unique_ptr<Communicator>> make_thread_communicators(int size);

}  // namespace tic
