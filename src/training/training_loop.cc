#include "training/training_loop.h"

#include <utility>

#include "base/log.h"
#include "base/process/activity.h"
#include "distributed/collectives.h"
#include "distributed/step_sync.h"
#include "run/plan/run_length.h"
#include "runtime/failure.h"
#include "step/divergence.h"
#include "training/input_watch.h"
#include "training/run_recorder.h"

namespace tic {
namespace {

// A run that neither logs nor saves should still not go on for long once it has diverged.
constexpr double kMaxSecsUnchecked = 60;

// Thrown out of a validation, which a resumed run then does again.
struct AskedToStop {};

// Some steps whose results have not been read.
struct UnreadSteps {
  Progress progress;     // After the last of them,
  double learning_rate;  // and its rate.
  StepSpan span;
};

class Loop {
 public:
  Loop(const TrainingRun& run, Progress& progress)
      : run_(run),
        options_(run.plan.options),
        progress_(progress),
        checked_(progress),
        first_step_(progress.step),
        batches_(options_.common.devices.clones * options_.step.micro_batches),
        step_sync_(run.cluster) {
    if (run.cluster.is_chief()) recorder_.emplace(run, first_step_);
  }

  std::optional<int> run() {
    run_.signals.defer_stopping();
    StopFlags flags;
    validate_if_due(flags);
    while (!flags.ends_run() && !is_finished(options_, run_.validator, progress_)) {
      flags = start_step();
      log_requested_step();
      if (flags.ends_run()) break;
      if (flags.is_asked_to_save || result_is_wanted_now()) {
        finish_steps();
        validate_if_due(flags);
        if (recorder_) recorder_->saver().step_done(progress_, flags.is_asked_to_save);
      } else if (recorder_ && recorder_->logs(progress_.step)) {
        run_.trainer.request_result();
        requested_ = take_unchecked();
      }
    }
    log_requested_step();
    if (flags.has_no_input) {
      try_to_save();
      run_.cluster.await_end();
    }
    if (unchecked_.steps > 0) finish_steps();
    if (recorder_) recorder_->saver().save_now(progress_);
    return flags.stop_signal;
  }

 private:
  // Starts nothing if any worker's flags stop the run.
  StopFlags start_step() {
    const Activity activity("step", progress_.step + 1);
    const InputTimes input_before = run_.input.times();
    const Stopwatch time;
    StopFlags own = reasons_to_stop();
    if (!own.ends_run()) take_batches();
    own.is_asked_to_save = run_.signals.take_save_request();
    const StopFlags flags = step_sync_.sync(own, run_.trainer.seconds_in_all_reduces());
    if (flags.ends_run()) return flags;

    learning_rate_ = run_.plan.schedule.rate(schedule_step(options_, progress_));
    run_.trainer.start_step(batches_, progress_.step, learning_rate_);
    progress_ = {progress_.step + 1, progress_.position + options_.global_batch()};
    unchecked_ = unchecked_ + StepSpan{1, time.seconds(), run_.input.times() - input_before};
    return flags;
  }

  // Waiting for the last step leaves a GPU idle, so a mere log line waits for the next to start.
  bool result_is_wanted_now() const {
    const int64_t step = progress_.step;
    return !run_.trainer.is_asynchronous() || step == first_step_ + 1 ||
           (recorder_ && recorder_->needs_weights_after(step)) || validation_is_due() ||
           unchecked_.seconds >= kMaxSecsUnchecked;
  }

  void finish_steps() {
    const Activity activity("step", progress_.step);
    const Stopwatch time;
    // All workers have the same loss, and the chief is the one to say what is wrong with it.
    const float loss = recorder_ ? check_steps(run_.trainer, run_.plan.variables, progress_.step)
                                 : run_.trainer.record().loss;
    UnreadSteps steps = take_unchecked();
    steps.span.seconds += time.seconds();
    const StepMetrics metrics = account_for(steps, loss);
    if (recorder_) recorder_->step_done(with_communication(metrics));
    warn_if_input_bound(steps.span);
  }

  UnreadSteps take_unchecked() {
    return {progress_, learning_rate_, std::exchange(unchecked_, {})};
  }

  void log_requested_step() {
    if (!requested_) return;
    UnreadSteps steps = *std::exchange(requested_, std::nullopt);
    const Activity activity("step", steps.progress.step);
    const Stopwatch time;
    const auto [record, loss_parts] = run_.trainer.requested_result();
    // This throws, and names the first faulty step although later ones have been started.
    if (record.faulty_steps > 0) check_steps(run_.trainer, run_.plan.variables, progress_.step);
    steps.span.seconds += time.seconds();
    recorder_->earlier_step_done(with_communication(account_for(steps, record.loss)), loss_parts);
    warn_if_input_bound(steps.span);
  }

  // For steps that are done and finite.
  StepMetrics account_for(const UnreadSteps& steps, float loss) {
    checked_ = steps.progress;
    const StepSpan& span = steps.span;
    step_secs_ = span.seconds / span.steps;
    return {.step = checked_.step,
            .loss = loss,
            .learning_rate = steps.learning_rate,
            .epoch = static_cast<double>(checked_.position) / run_.plan.data.training->size(),
            .steps = span.steps,
            .seconds = step_secs_,
            .input_wait_seconds = span.input.waiting / span.steps};
  }

  bool validation_is_due() const { return run_.validator && run_.validator->is_due(progress_); }

  // Neither a long validation nor one that fails should cost the steps that are done.
  void validate_if_due(StopFlags& flags) {
    if (!validation_is_due()) return;
    const auto take_batch = [&](InputPipeline& input) {
      interrupt_validation_if_asked(flags);
      const Watchdog::Rescue rescue(run_.watchdog, [this] { give_up_validation(); });
      return *input.next();
    };
    const auto save_if_another_has_failed = [this] {
      if (!is_true_on_any_worker(run_.cluster, false)) return;
      try_to_save();
      run_.cluster.await_end();
    };
    try {
      const Stopwatch time;
      const ValidationMetrics metrics = run_.validator->validate(
          progress_, {.take_batch = take_batch, .before_gathering = save_if_another_has_failed});
      if (recorder_) recorder_->validation_done(metrics, time.seconds());
    } catch (const AskedToStop&) {
      log_info("The validation of step {} is left to the run that resumes", progress_.step);
    } catch (const DeviceFailure&) {
      if (!run_.cluster.is_chief()) give_up_validation();  // The chief's devices have the weights.
      throw;
    } catch (const Error& error) {
      give_up_validation();
      throw Error(error.status(),
                  fmt::format("validating step {}: {}. --eval_every_n_steps=0 trains without",
                              progress_.step, error.what()));
    }
  }

  void interrupt_validation_if_asked(StopFlags& flags) {
    const StopFlags own = reasons_to_stop();
    if (!own.ends_run()) return;
    if (recorder_) recorder_->saver().save_now(progress_);
    if (run_.cluster.size() > 1) return;  // The others wait for this worker's scores.
    flags = own;
    throw AskedToStop();
  }

  // Returns once the chief has saved. It hears of another worker's failure after its own batches.
  void give_up_validation() {
    if (run_.cluster.is_chief()) return save_if_finite();
    is_true_on_any_worker(run_.cluster, true);
    try_to_save();
  }

  // Input that fails or hangs should not cost the steps that are done.
  void take_batches() {
    wait_while_busy(run_.input, std::ssize(batches_), run_.trainer);
    // If the input is late the devices are idle by now, and a log line need not wait for it too.
    if (run_.input.must_wait_for(std::ssize(batches_))) log_requested_step();
    const auto give_up = [this] {
      step_sync_.sync({.has_no_input = true}, 0);
      try_to_save();
    };
    try {
      const Watchdog::Rescue rescue(run_.watchdog, give_up);
      const Activity activity("waiting for input");
      for (Batch& batch : batches_) batch = *run_.input.next();
    } catch (const Error&) {
      give_up();
      throw;
    }
  }

  // No worker may end a failing run before the chief has saved.
  void try_to_save() {
    save_if_finite();
    run_.cluster.barrier();
  }

  // For a run that is failing already, whose own error matters more.
  void save_if_finite() {
    try {
      if (recorder_ && progress_.step > first_step_) {
        log_requested_step();
        check_steps(run_.trainer, run_.plan.variables, progress_.step);
        recorder_->saver().save_now(progress_);
      }
    } catch (const Error& error) {
      log_warning("Step {} was not saved: {}", progress_.step, error.what());
    }
  }

  StepMetrics with_communication(StepMetrics metrics) {
    if (run_.cluster.size() > 1 && recorder_->logs(metrics.step)) {
      const auto [share, straggler] = step_sync_.take_wait_stats();
      metrics.communication = {share, straggler, run_.cluster.name_of(straggler.value_or(0))};
    }
    return metrics;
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
    return steps * options_.global_batch() / run_.cluster.size() >=
           2.0 * run_.plan.data.training->size();
  }

  StopFlags reasons_to_stop() const {
    return {.stop_signal = run_.signals.stop_request(), .is_out_of_time = has_no_time_left()};
  }

  bool has_no_time_left() const {
    return options_.max_train_secs && progress_.step > first_step_ &&
           run_.since_launch.seconds() + step_secs_ >= *options_.max_train_secs;
  }

  const TrainingRun& run_;
  const TrainOptions& options_;
  Progress progress_;  // Of the steps that were started,
  Progress& checked_;  // and of those that are known to be done and finite.
  const int64_t first_step_;
  std::vector<Batch> batches_;
  StepSpan unchecked_;
  std::optional<UnreadSteps> requested_;  // Those before the unchecked ones.
  double learning_rate_ = 0;              // Of the step that was started last.
  double step_secs_ = 0;                  // Of the steps that were checked last.
  StepSync step_sync_;
  InputWatch input_watch_;
  std::optional<RunRecorder> recorder_;
};

}  // namespace

bool is_finished(const TrainOptions& options, const std::optional<Validator>& validator,
                 Progress progress) {
  if (validator && validator->should_stop_early()) return true;
  if (validator && validator->is_due(progress)) return false;
  return options.max_number_of_steps && progress.step >= *options.max_number_of_steps;
}

std::optional<int> run_steps(const TrainingRun& run, Progress& progress) {
  return Loop(run, progress).run();
}

}  // namespace tic
