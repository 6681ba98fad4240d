#include "commands/training_loop.h"

#include <utility>

#include "base/activity.h"
#include "base/log.h"
#include "training/divergence.h"
#include "training/input_watch.h"
#include "training/saver.h"
#include "training/summaries.h"

namespace tic {
namespace {

// A run that neither logs nor saves should still not go on for long once it has diverged.
constexpr double kMostSecsUnchecked = 60;

class Loop {
 public:
  Loop(const TrainingRun& run, Progress& progress)
      : run_(run),
        options_(run.options),
        progress_(progress),
        checked_(progress),
        first_step_(progress.step),
        batches_(options_.common.devices.clones),
        log_({.first_step = first_step_,
              .last_step = options_.max_number_of_steps,
              .every_n_steps = options_.log_every_n_steps,
              .total_batch = options_.common.total_batch()}),
        summaries_({.folder = options_.train_dir,
                    .every_secs = options_.save_summaries_secs,
                    .first_step = first_step_,
                    .last_step = options_.max_number_of_steps,
                    .total_batch = options_.common.total_batch(),
                    .variables = run.variables}),
        saver_({.every_secs = options_.save_interval_secs,
                .every_steps = options_.save_interval_steps,
                .saved_step = run.resumes ? std::optional(first_step_) : std::nullopt},
               run.trainer, run.folder) {}

  void run() {
    run_.signals.defer_stopping();
    while (!is_finished(options_, progress_) && !run_.signals.stop_request()) {
      start_step();
      const bool is_asked_to_save = run_.signals.take_save_request();
      if (is_asked_to_save || result_is_wanted()) {
        finish_steps();
        saver_.step_done(progress_, is_asked_to_save);
      }
      if (has_no_time_left()) break;
    }
    if (unchecked_.steps > 0) finish_steps();
    saver_.save_now(progress_);
  }

 private:
  void start_step() {
    const Activity activity("step", progress_.step + 1);
    const InputTimes input_before = run_.input.times();
    const Stopwatch time;
    take_batches();
    run_.trainer.start_step(batches_, progress_.step, run_.schedule.rate(progress_.step));
    progress_ = {progress_.step + 1, progress_.position + options_.common.total_batch()};
    unchecked_ = unchecked_ + StepSpan{1, time.seconds(), run_.input.times() - input_before};
  }

  // Asking a GPU leaves it idle until the next step is uploaded.
  bool result_is_wanted() const {
    const int64_t step = progress_.step;
    return !run_.trainer.is_asynchronous() || step == first_step_ + 1 || log_.logs(step) ||
           summaries_.histograms_are_due(step) || saver_.is_due(step) ||
           unchecked_.seconds >= kMostSecsUnchecked;
  }

  void finish_steps() {
    const Activity activity("step", progress_.step);
    const Stopwatch time;
    const float loss = check_steps(run_.trainer, run_.variables, progress_.step);
    checked_ = progress_;
    const StepSpan span = std::exchange(unchecked_, {}) + StepSpan{.seconds = time.seconds()};
    step_secs_ = span.seconds / span.steps;
    report({.step = progress_.step,
            .loss = loss,
            .learning_rate = run_.schedule.rate(progress_.step - 1),
            .epoch = static_cast<double>(progress_.position) / run_.dataset.size(),
            .steps = span.steps,
            .seconds = step_secs_,
            .input_wait_seconds = span.input.waiting / span.steps});
    warn_if_input_bound(span);
  }

  // Input that fails or hangs should not cost the steps that are done.
  void take_batches() {
    wait_while_busy(run_.input, std::ssize(batches_), run_.trainer);
    try {
      const Watchdog::Rescue rescue(run_.watchdog, [this] { try_to_save(); });
      const Activity activity("waiting for input");
      for (Batch& batch : batches_) batch = *run_.input.next();
    } catch (const Error&) {
      try_to_save();
      throw;
    }
  }

  // For a run that is failing already, whose own error matters more.
  void try_to_save() {
    try {
      if (progress_.step == first_step_) return;
      check_steps(run_.trainer, run_.variables, progress_.step);
      saver_.save_now(progress_);
    } catch (const Error& error) {
      log_warning("Step {} was not saved: {}", progress_.step, error.what());
    }
  }

  void report(StepMetrics metrics) {
    if (log_.logs(metrics.step) || summaries_.histograms_are_due(metrics.step))
      metrics.heads = head_losses();
    const bool is_logged = log_.step_done(metrics);
    if (is_logged) run_.folder.record(metrics);
    summaries_.step_done(metrics, is_logged, run_.trainer);
  }

  std::vector<HeadLoss> head_losses() const {
    std::vector<HeadLoss> heads;
    if (options_.common.file_model == nullptr) return heads;
    const LossParts parts = run_.trainer.loss_parts();
    for (const auto& head : options_.common.file_model->file->heads)
      heads.push_back({head.name, parts.heads[heads.size()]});
    return heads;
  }

  void warn_if_input_bound(const StepSpan& step) {
    // The epoch that fills the cache says nothing of those to come.
    if (run_.input.cache_is_filling() && lasts_two_epochs()) return;
    const std::optional<StepSpan> starved = input_watch_.step_done(step);
    if (!starved) return;
    log_warning("The run is input-bound: it waits for input {:.0f}% of the time. {}",
                100 * starved->waiting_share(),
                explain_slow_input(starved->input, run_.input.resources()));
  }

  bool lasts_two_epochs() const {
    if (!options_.max_number_of_steps) return true;
    const auto steps = static_cast<double>(*options_.max_number_of_steps - first_step_);
    return steps * options_.common.total_batch() >= 2.0 * run_.dataset.size();
  }

  bool has_no_time_left() const {
    return options_.max_train_secs &&
           run_.since_launch.seconds() + step_secs_ >= *options_.max_train_secs;
  }

  const TrainingRun& run_;
  const TrainOptions& options_;
  Progress progress_;  // Of the steps that were started,
  Progress& checked_;  // and of those that are known to be done and sound.
  const int64_t first_step_;
  std::vector<Batch> batches_;
  StepSpan unchecked_;
  double step_secs_ = 0;  // Of the steps that were checked last.
  StepLog log_;
  Summaries summaries_;
  InputWatch input_watch_;
  Saver saver_;
};

}  // namespace

bool is_finished(const TrainOptions& options, Progress progress) {
  return options.max_number_of_steps && progress.step >= *options.max_number_of_steps;
}

void run_steps(const TrainingRun& run, Progress& progress) { Loop(run, progress).run(); }

}  // namespace tic
