#pragma once

#include <vector>

#include "runtime/clone_site.h"

namespace tic {

// All-reduces and broadcasts known values, few and many, and fails unless every device gets the
// right ones in time. Returns the large all-reduce's bytes per second. After a failure the
// communicators are aborted.
double check_links(const std::vector<CloneSite>& sites);

}  // namespace tic
