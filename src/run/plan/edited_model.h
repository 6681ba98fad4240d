#pragma once

#include <optional>

#include "run/train_dir/run_record.h"

namespace tic {

// A model file may be edited after training, and still fit the weights. This fails if they would
// then give wrong answers, and logs a config's other changes. `record` is that of the checkpoint.
void compare_with_trained_model(const ModelFile& file, const fs::path& checkpoint_prefix,
                                const std::optional<RunRecord>& record);

// A config's input size gives way to the one that was trained, if no flag gives another.
void log_if_size_is_kept(const ModelFile& file, const std::optional<ImageSize>& trained);

}  // namespace tic
