#pragma once

#include "run/options/shared_flags.h"

// Each command's flags, besides training's. The options must outlive the flags that are bound to
// them.
namespace tic {

Flags benchmark_flags(BenchmarkOptions& options);  // Its own group, and then training's.
Flags eval_flags(EvalOptions& options);
Flags predict_flags(PredictOptions& options);
Flags inspect_flags(InspectOptions& options);
Flags doctor_flags(DoctorOptions& options);

}  // namespace tic
