#pragma once

#include <string>

#include "app/flag.h"
#include "commands/common/options.h"

// Every flag's name, limits and help. The options must outlive the flags that are bound to them.
namespace tic {

inline constexpr Bounds kThreadCounts{.low = 1, .high = 1024};
inline constexpr Bounds kLabelOffsets{.low = -100000, .high = 1000000};

constexpr Bounds kCloneCounts{.low = 1, .high = 256};

// Far above what people use, and low enough that no size overflows.
constexpr Bounds kBatchSizes{.low = 1, .high = 65536};

Flags train_flags(TrainOptions& options);
Flags benchmark_flags(BenchmarkOptions& options);  // Its own group, and then training's.
Flags eval_flags(EvalOptions& options);
Flags predict_flags(PredictOptions& options);
Flags inspect_flags(InspectOptions& options);
Flags doctor_flags(DoctorOptions& options);

FlagGroup optimizer_flags(OptimizerOptions& o);
FlagGroup regularization_flags(StepOptions& o);
FlagGroup augmentation_flags(TrainOptions& options);

// The groups that several commands have.
FlagGroup data_flags(CommonOptions& options);
FlagGroup model_flags(CommonOptions& options, const std::string& size_flag);
FlagGroup device_flags(CommonOptions& options);
FlagGroup idle_slim_flags();
Flag batch_size_flag(CommonOptions& options);
Flag exif_rotation_flag(CommonOptions& options);
Flag preprocessing_threads_flag(CommonOptions& options);
Flag stall_timeout_flag(double& seconds);
Flag excluded_engines_flag(std::vector<std::string>& excluded);

Binding image_size(std::optional<ImageSize>& variable);

}  // namespace tic
