#pragma once

#include <functional>
#include <string>

#include "distributed/cluster.h"

namespace tic {

// Visits the latest checkpoint in a run's folder, and then each newer one, waiting for it if need
// be. It ends after the run's last step, or when none has come for `timeout_secs`. Only the chief
// looks at the folder.
void follow_checkpoints(const std::string& folder, double timeout_secs, const Cluster& cluster,
                        const std::function<void(const std::string& prefix)>& visit);

}  // namespace tic
