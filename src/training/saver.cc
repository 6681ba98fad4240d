#include "training/saver.h"

#include <chrono>
#include <utility>

#include "base/log.h"
#include "base/process/activity.h"

namespace tic {
namespace {

// A shared disk is often full only for a while. But a run that cannot save is a run lost.
constexpr int kMaxConsecutiveFailures = 3;

}  // namespace

Saver::Saver(const Options& options, Trainer& trainer, TrainDir& folder)
    : options_(options), trainer_(trainer), folder_(folder), saved_step_(options.saved_step) {}

void Saver::step_done(Progress progress, bool is_asked_to_save) {
  if (!is_asked_to_save && !is_due(progress.step)) return check_on_writing();
  wait_tolerating_failure();
  start(progress);
}

void Saver::check_on_writing() {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    wait_tolerating_failure();
  }
}

void Saver::save_now(Progress progress) {
  wait_tolerating_failure();
  if (saved_step_ == progress.step) return;
  start(progress);
  wait();
}

bool Saver::is_due(int64_t step) const {
  return (options_.every_steps > 0 && step % options_.every_steps == 0) ||
         (options_.every_secs > 0 && since_started_.seconds() >= options_.every_secs);
}

void Saver::start(Progress progress) {
  log_info("Saving checkpoint to path {}", (folder_.path() / kCheckpointName).string());
  since_started_.restart();
  auto write = [&folder = folder_, progress, tensors = trainer_.download()]() mutable {
    name_this_thread("saver");
    const Activity activity("saving step", progress.step);
    folder.save(std::move(tensors), progress);
    return progress.step;
  };
  writing_ = std::async(std::launch::async, std::move(write));
}

void Saver::wait() {
  const Activity activity("waiting for the saver");
  saved_step_ = writing_.get();
  consecutive_failures_ = 0;
}

void Saver::wait_tolerating_failure() {
  try {
    if (writing_.valid()) wait();
  } catch (const Error& error) {
    if (error.status() != ExitStatus::kFailed) throw;
    if (++consecutive_failures_ == kMaxConsecutiveFailures) {
      fail("{} saves in a row have failed: {}", consecutive_failures_, error.what());
    }
    log_warning("A save failed, and the earlier checkpoints are kept: {}", error.what());
  }
}

}  // namespace tic
