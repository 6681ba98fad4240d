#pragma once

#include "distributed/cluster.h"
#include "run/flags/parser.h"

namespace tic {

// Scripts give one list of flags to both of Slim's programs, so eval takes training's too. Logs the
// flags that it ignores. --train_dir and --train_image_size stand in for --checkpoint_path and
// --eval_image_size, unless these are given. The result has only eval's own flags.
Settings parse_eval_arguments(const Arguments& arguments, const Flags& flags);

// For eval, predict and export: what was given, over the flags of the model and of the dataset that
// the checkpoint's run recorded. All workers call it together, and get the chief's record.
Settings with_run_settings(const Settings& given, const Cluster& cluster = Cluster());

}  // namespace tic
