#pragma once

#include "runtime/route.h"

namespace tic {

// Sends known values, few and many, and fails unless they arrive as they were.
void check_route(const MakeRoute& make_route, Device& from, Device& to);

}  // namespace tic
