#pragma once

#include <vector>

#include "runtime/clone_site.h"

namespace tic {

// Sums and broadcasts known values, few and many, and fails unless every device gets the right
// ones in time. Returns the bytes a second that the large sum reached. After a failure the
// communicators are aborted.
double check_links(const std::vector<CloneSite>& sites);

}  // namespace tic
