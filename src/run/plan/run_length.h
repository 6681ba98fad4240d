#pragma once

#include <cstdint>
#include <optional>

#include "run/options/options.h"

// How --global_batch_size and --num_epochs make a run the same on any number of devices.
namespace tic {

// Sets the micro-batches, and lowers the batch size if need be, so that a step takes
// --global_batch_size.
void divide_global_batch(TrainOptions& options);

// Call before --max_number_of_steps is set to last_step().
RunLength run_length_of(const TrainOptions& options, int64_t examples);

// The earlier of the ends that the options give, for a run that stands at `start`.
std::optional<int64_t> last_step(const TrainOptions& options, int64_t examples,
                                 Progress start = {});

// Where the schedule stands. With true epochs that follows the examples used, as earlier steps may
// have had another batch.
int64_t schedule_step(const TrainOptions& options, Progress progress);

}  // namespace tic
