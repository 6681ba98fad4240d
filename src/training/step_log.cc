#include "training/step_log.h"

#include <utility>

#include "base/log.h"
#include "base/text.h"

namespace tic {
namespace {

std::string describe_heads(const std::vector<HeadLoss>& heads) {
  std::string text;
  if (heads.size() < 2) return text;
  for (const auto& [name, loss] : heads) text += fmt::format(", {} loss {:.4f}", name, loss);
  return text;
}

std::string describe(const std::optional<Communication>& communication) {
  if (!communication) return "";
  return fmt::format(
      ", {:.0f}% communicating{}", 100 * communication->share,
      communication->straggler ? ", held up by " + communication->straggler_name : "");
}

}  // namespace

void WaitShare::add(const StepMetrics& step) {
  seconds_ += step.steps * step.seconds;
  waiting_ += step.steps * step.input_wait_seconds;
}

double WaitShare::take() {
  const double share = seconds_ > 0 ? waiting_ / seconds_ : 0;
  *this = {};
  return share;
}

StepLog::StepLog(const Options& options) : options_(options), logged_step_(options.first_step) {
  if (options.last_step) bar_.emplace("Training", *options.last_step);
}

bool StepLog::logs(int64_t step) const {
  return options_.every_n_steps != 0 && step % options_.every_n_steps == 0;
}

bool StepLog::step_done(StepMetrics& metrics) {
  const int64_t step = metrics.step;
  waited_since_logged_.add(metrics);
  if (bar_) {
    bar_->update(step,
                 fmt::format("step {} of {}, loss {:.4f}{}", with_commas(step),
                             with_commas(*options_.last_step), metrics.loss, time_left(step)));
  }
  if (!logs(step)) return false;

  const int64_t images = (step - std::exchange(logged_step_, step)) * options_.total_batch;
  metrics.images_per_second = images / (since_logged_.seconds() - std::exchange(excluded_secs_, 0));
  since_logged_.restart();
  metrics.input_wait_share = waited_since_logged_.take();
  // Up to the closing bracket this is Slim's line, which people's scripts read.
  log_info(
      "global step {}: loss = {:.4f} ({:.3f} sec/step) {:.{}f} images/sec, learning rate {:.4g}, "
      "epoch {:.2f}{}, {:.0f}% waiting for input{}{}",
      step, metrics.loss, metrics.seconds, metrics.images_per_second,
      metrics.images_per_second < 100 ? 1 : 0, metrics.learning_rate, metrics.epoch,
      time_left(step), 100 * metrics.input_wait_share, describe(metrics.communication),
      describe_heads(metrics.heads));
  return true;
}

std::string StepLog::time_left(int64_t step) const {
  if (!options_.last_step) return "";
  const double seconds_per_step = since_start_.seconds() / (step - options_.first_step);
  return fmt::format(", {} left", format_duration((*options_.last_step - step) * seconds_per_step));
}

}  // namespace tic
