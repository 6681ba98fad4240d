#include "training/summaries.h"

#include <utility>

#include "base/log.h"
#include "base/process/activity.h"

namespace tic {
namespace {

// Under Slim's tags.
std::vector<TaggedValue> losses_and_rate(const StepMetrics& metrics, const LossParts& parts) {
  return {{"total_loss", metrics.loss},
          {"learning_rate", metrics.learning_rate},
          {"Losses/clone_loss", parts.mean_of_clones},
          {"Losses/regularization_loss", metrics.loss - parts.mean_of_clones}};
}

}  // namespace

Summaries::Summaries(Options options)
    : options_(std::move(options)), step_of_scalars_(options_.first_step) {
  if (options_.every_secs == 0) return;
  events_.emplace(options_.folder);
  // The steps after the checkpoint are about to be done again.
  events_->start_session(options_.first_step + 1);
}

void Summaries::step_done(const StepMetrics& metrics, const std::optional<LossParts>& parts) {
  waited_since_scalars_.add(metrics);
  if (!events_ || !parts) return;

  write(metrics.step, speeds(metrics));
  std::vector<TaggedValue> losses = losses_and_rate(metrics, *parts);
  const StepSettings& step = options_.step;
  std::ranges::copy(step.task->loss_summaries(*step.spec.model, parts->heads),
                    std::back_inserter(losses));
  write(metrics.step, losses);
  if (metrics.communication) {
    write(metrics.step, {{"speed/communication_share", metrics.communication->share}});
  }
}

void Summaries::write_histograms(int64_t step, const NamedTensors& tensors) {
  write(step, histograms(tensors));
  since_histograms_.restart();
}

// A full disk is no reason to stop training.
void Summaries::write(int64_t step, const std::vector<TaggedValue>& values) {
  if (!events_) return;
  try {
    events_->write(step, values);
    is_failing_ = false;
  } catch (const Error& error) {
    if (!std::exchange(is_failing_, true)) log_warning("Leaving events out: {}", error.what());
  }
}

bool Summaries::histograms_are_due(int64_t step) const {
  return events_ && (step == 1 || step == options_.last_step ||
                     since_histograms_.seconds() >= options_.every_secs);
}

std::vector<TaggedValue> Summaries::speeds(const StepMetrics& metrics) {
  const int64_t steps = metrics.step - std::exchange(step_of_scalars_, metrics.step);
  const double steps_per_second =
      steps / (since_scalars_.seconds() - std::exchange(excluded_secs_, 0));
  since_scalars_.restart();
  return {{"global_step/sec", steps_per_second},
          {"speed/images_per_sec", steps_per_second * options_.total_batch},
          {"speed/sec_per_step", metrics.seconds},
          {"speed/input_wait_share", waited_since_scalars_.take()},
          {"epoch", metrics.epoch}};
}

std::vector<TaggedValue> Summaries::histograms(const NamedTensors& tensors) const {
  std::vector<TaggedValue> values;
  values.reserve(options_.variables.size());
  for (const ModelVariable& variable : options_.variables) {
    mark_progress();
    values.push_back({variable.name, histogram_of(tensors.at(variable.name).values<float>())});
  }
  return values;
}

}  // namespace tic
