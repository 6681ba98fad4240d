#include "commands/train/books.h"

#include "base/activity.h"
#include "base/log.h"
#include "base/text.h"
#include "commands/inference/eval_files.h"
#include "commands/inference/eval_report.h"
#include "training/train_dir_names.h"

namespace tic {
namespace {

void log_validation(const ValidationMetrics& metrics, const ValidationHistory& history) {
  std::string of_heads;
  for (const HeadMetrics& head : metrics.heads) {
    if (metrics.heads.size() == 1) break;
    of_heads += fmt::format(", {} accuracy {:.4f}", head.name, head.accuracy);
  }
  const HeadMetrics& first = metrics.heads.front();
  log_info("validation at step {}: accuracy = {:.4f}, recall_5 = {:.4f}, loss = {:.4f}{} ({})",
           metrics.step, first.accuracy, first.recall_5, first.loss, of_heads,
           metrics.is_best ? "the best so far"
                           : fmt::format("the best is {:.4f}, at step {}", history.best_accuracy,
                                         history.best_step));
}

}  // namespace

Books::Books(const TrainingRun& run, int64_t first_step)
    : run_(run),
      log_({.first_step = first_step,
            .last_step = run.options.max_number_of_steps,
            .every_n_steps = run.options.log_every_n_steps,
            .total_batch = run.options.global_batch()}),
      summaries_({.folder = run.options.train_dir,
                  .every_secs = run.options.save_summaries_secs,
                  .first_step = first_step,
                  .last_step = run.options.max_number_of_steps,
                  .total_batch = run.options.global_batch(),
                  .variables = run.variables}),
      saver_({.every_secs = run.options.save_interval_secs,
              .every_steps = run.options.save_interval_steps,
              .saved_step = run.resumes ? std::optional(first_step) : std::nullopt},
             run.trainer, *run.folder) {}

bool Books::want(int64_t step) const {
  return log_.logs(step) || summaries_.histograms_are_due(step) || saver_.is_due(step);
}

void Books::step_done(StepMetrics metrics) {
  if (log_.logs(metrics.step) || summaries_.histograms_are_due(metrics.step)) {
    metrics.heads = head_losses();
  }
  const bool is_logged = log_.step_done(metrics);
  if (is_logged) run_.folder->record(metrics);
  summaries_.step_done(metrics, is_logged, run_.trainer);
}

void Books::validation_done(const Validation& validation, Progress progress, double seconds) {
  const Stopwatch writing;
  log_validation(validation.metrics, run_.validator->history());
  // The checkpoint comes first, so that no line names a best that a killed job did not keep.
  if (validation.metrics.is_best) keep_as_best(validation, progress);
  run_.folder->record(validation.metrics);
  summaries_.write(progress.step, summary_of(validation.evaluation.heads));
  log_.leave_out(seconds + writing.seconds());
  summaries_.leave_out(seconds + writing.seconds());
}

std::vector<HeadLoss> Books::head_losses() const {
  std::vector<HeadLoss> heads;
  if (run_.options.common.file_model == nullptr) return heads;
  const LossParts parts = run_.trainer.loss_parts();
  for (const auto& head : run_.options.common.file_model->file->heads) {
    heads.push_back({head.name, parts.heads[heads.size()]});
  }
  return heads;
}

void Books::keep_as_best(const Validation& validation, Progress progress) const {
  const Activity activity("saving the best checkpoint");
  TrainOptions best = run_.options;
  best.train_dir = run_.folder->path() / kBestFolder;
  try {
    make_folders(best.train_dir);
    store(run_.record, best);
    run_.folder->save_as_best(run_.trainer.download(), progress);
    write_eval_files(fs::path(best.train_dir) / "eval", validation.evaluation,
                     run_.validator->split(), progress.step);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::kFailed) throw;
    log_warning("Step {} was not kept as the best: {}", validation.metrics.step, error.what());
  }
}

}  // namespace tic
