#pragma once

#include <string>

#include "distributed/cluster.h"
#include "models/pretrained/pretrained.h"
#include "run/options/options.h"

// The chief alone opens checkpoints, so other workers need not be able to see them. All workers
// must call these together.
namespace tic {

// Sends the options that open_checkpoint has chosen on the chief.
void broadcast_choices(const Cluster& cluster, CommonOptions& options);

// open_checkpoint, after which the other workers hold the chief's tensors in memory.
Pretrained open_checkpoint_for_all(const Cluster& cluster, const std::string& checkpoint_path,
                                   CommonOptions& options);

}  // namespace tic
