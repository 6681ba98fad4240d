#pragma once

#include <optional>

#include "run/options/options.h"
#include "run/train_dir/run_record.h"

namespace tic {

// An ImageNet recipe's --batch_size is the group that its batch norm normalizes over, and its
// published score rests on that. Fails if there are too many clones for each to take whole groups.
// The record is that of the run to resume. Call before divide_global_batch.
void require_recipes_batch(const Settings& settings, const std::optional<RunRecord>& record,
                           const TrainOptions& options);

}  // namespace tic
