#include "run/plan/run_length.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"

namespace tic {
namespace {

// Far beyond any run, and no overflow when steps are added to it.
constexpr double kMaxExamples = 1e18;

bool counts_true_epochs(const TrainOptions& options) {
  return options.global_batch_size || options.num_epochs;
}

// The step at which --num_epochs and --min_number_of_steps end a run that stands at `start`.
int64_t end_of_epochs(const TrainOptions& options, int64_t examples, Progress start) {
  const int64_t wanted =
      std::llround(std::clamp(*options.num_epochs * examples, 1.0, kMaxExamples));
  const int64_t left = std::max<int64_t>(wanted - start.position, 0);
  return std::max(start.step + (left + options.global_batch() - 1) / options.global_batch(),
                  options.min_number_of_steps.value_or(0));
}

}  // namespace

void divide_global_batch(TrainOptions& options) {
  if (!options.global_batch_size) return;
  const int64_t global = *options.global_batch_size;
  const int64_t clones = int64_t{options.common.devices.clones} * options.common.devices.workers;
  if (global % clones != 0) {
    // In whole batches if it can, or else a prime share would leave batch norm one example.
    const int64_t unit =
        global > options.common.total_batch() ? options.common.total_batch() : clones;
    fail_usage(
        "A global batch of {} cannot be shared evenly among {}. Use {} as --global_batch_size, or "
        "a number of clones that divides it",
        global, count_of(clones, "clone"), global - global % unit + unit);
  }

  const int64_t share = global / clones;
  int& batch_size = options.common.batch_size;
  const int asked = batch_size;
  while (share % batch_size != 0) --batch_size;
  options.step.micro_batches = static_cast<int>(share / batch_size);
  if (batch_size == asked) return;
  log_warning(
      "Each clone's share of --global_batch_size={} is {}, which --batch_size={} does not divide. "
      "It takes {} at a time, and batch norm sees only so many",
      global, share, asked, batch_size);
}

RunLength run_length_of(const TrainOptions& options, int64_t examples) {
  const int64_t slims = int64_t{options.common.batch_size} * replicas_in_an_epoch(options.replicas);
  return {.examples = examples,
          .batch_size = counts_true_epochs(options) ? options.global_batch() : slims,
          .length = options.num_epochs ? end_of_epochs(options, examples, /*start=*/{})
                                       : options.max_number_of_steps,
          .length_is_in_epochs = options.num_epochs.has_value()};
}

std::optional<int64_t> last_step(const TrainOptions& options, int64_t examples, Progress start) {
  if (!options.num_epochs) return options.max_number_of_steps;
  return std::min(end_of_epochs(options, examples, start),
                  options.max_number_of_steps.value_or(INT64_MAX));
}

int64_t schedule_step(const TrainOptions& options, Progress progress) {
  return counts_true_epochs(options) ? progress.position / options.global_batch() : progress.step;
}

}  // namespace tic
