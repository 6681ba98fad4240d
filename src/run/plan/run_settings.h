#pragma once

#include <optional>

#include "run/flags/settings.h"
#include "run/train_dir/run_record.h"

// Which value each of a run's flags gets.
namespace tic {

struct EarlierRun {
  std::optional<RunRecord> record;  // Only if the train_dir holds weights that it describes.
  bool has_resume_point = false;
};

// From the weakest to the strongest: the recipe, the run's record, a config, and the user's flags.
// A run that has a record has taken its recipe already, and so keeps what that said then.
Settings resolve_settings(const Settings& given, const EarlierRun& earlier);

// The flags that the record supplies, except those that have their default values.
Settings kept_settings(const Settings& resolved, const Settings& given);

// The values that `before` had for the flags that differ in `after`. Per-job flags are skipped.
Settings changed_settings(const RunRecord& before, const RunRecord& after);

}  // namespace tic
