#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "distributed/cluster.h"

namespace tic {

// Fails on a worker whose facts are not the chief's, and names the first that differs. A fact
// follows "it has": "--batch_size=32", "3,670 examples". No worker goes on unless all agree.
void require_agreement(const Cluster& cluster, const std::vector<std::string>& facts,
                       std::string_view cure);

}  // namespace tic
