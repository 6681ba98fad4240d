#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "distributed/cluster.h"

namespace tic {

// Fails on a worker whose facts differ from the chief's, and names the first difference. A fact
// completes "it has": "--batch_size=32", "3,670 examples". It ends in a barrier, so no worker goes
// on unless all agree.
void require_agreement(const Cluster& cluster, const std::vector<std::string>& facts,
                       std::string_view cure);

}  // namespace tic
