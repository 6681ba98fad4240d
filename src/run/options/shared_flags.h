#pragma once

#include <string>

#include "run/flags/flag.h"
#include "run/options/options.h"

// The flags of training, which every command meets in a run's flags.txt, and the groups that
// several commands have. The options must outlive the flags that are bound to them.
namespace tic {

inline constexpr Bounds kThreadCounts{.low = 1, .high = 1024};
inline constexpr Bounds kLabelOffsets{.low = -100000, .high = 1000000};
inline constexpr Bounds kCloneCounts{.low = 1, .high = 256};
// Far above what people use, and low enough that no size overflows.
inline constexpr Bounds kBatchSizes{.low = 1, .high = 65536};

Flags train_flags(TrainOptions& options);

FlagGroup optimizer_flags(OptimizerOptions& o);
FlagGroup regularization_flags(TrainOptions& options);
FlagGroup augmentation_flags(TrainOptions& options);

FlagGroup data_flags(CommonOptions& options);
FlagGroup model_flags(CommonOptions& options, const std::string& size_flag);
FlagGroup device_flags(CommonOptions& options);
FlagGroup idle_slim_flags();
Flag batch_size_flag(CommonOptions& options);
Flag quantize_flag(CommonOptions& options);
std::optional<bool> parse_quantize(std::string_view text);  // int8, none or a boolean.
Flag multi_label_flag(DatasetOptions& options);
Flag exif_rotation_flag(CommonOptions& options);
Flag preprocessing_threads_flag(CommonOptions& options);
Flag stall_timeout_flag(double& seconds);
Flag excluded_engines_flag(std::vector<std::string>& excluded);

Binding image_size(std::optional<ImageSize>& variable);

}  // namespace tic
