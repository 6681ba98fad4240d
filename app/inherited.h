#pragma once

#include "app/arguments.h"
#include "app/worker_flags.h"
#include "commands/common/options.h"

namespace tic {

// The settings that eval takes from the flags.txt beside a checkpoint, under eval's own names.
// None, if there is no such file.
Settings inherited_settings(const EvalOptions& given);

// Those of them that predict has too.
Settings inherited_settings(const PredictOptions& given);

// Adds the flags.txt beside the checkpoint, which gives way to the command line.
template <typename Options>
void apply_with_inherited(const Settings& given, const Flags& flags, const Options& options,
                          const Cluster& cluster = Cluster()) {
  apply_settings(given, flags);
  const bool inherits = cluster.is_chief() && !options.checkpoint_path.empty();
  apply_settings(chiefs_settings(cluster, inherits ? inherited_settings(options) : Settings()),
                 flags);
  apply_settings(given, flags);
}

}  // namespace tic
