#include "training/run_recorder.h"

#include "base/log.h"
#include "base/text.h"

namespace tic {
namespace {

// Compares with the checkpoint that best/ really holds.
std::string compared_with_best(const ValidationMetrics& metrics,
                               const std::optional<CheckpointScore>& best) {
  if (!best) return "not kept";
  if (best->step == metrics.step && best->loss == metrics.heads.front().loss()) {
    return "the best so far";
  }
  return fmt::format("the best is {:.4f}, at step {}", best->value, best->step);
}

void log_validation(const ValidationMetrics& metrics, const std::optional<CheckpointScore>& best) {
  std::vector<std::string> figures;
  for (const auto& [name, value] : metrics.heads.front().metrics) {
    figures.push_back(fmt::format("{} = {:.4f}", name, value));
  }
  for (const HeadMetrics& head : metrics.heads) {
    if (metrics.heads.size() == 1) break;
    figures.push_back(
        fmt::format("{} {} {:.4f}", head.name, head.score().name, head.score().value));
  }
  if (metrics.heads.size() > 1)
    figures.push_back(fmt::format("{} {:.4f}", kMeanScore, overall_score(metrics.heads).value));
  const std::string of_a_part =
      metrics.bad_examples == 0
          ? ""
          : fmt::format(", on {} of {}", with_commas(metrics.examples),
                        count_of(metrics.examples + metrics.bad_examples, "picture"));
  log_info("validation at step {}: {}{} ({})", metrics.step, join(figures, ", "), of_a_part,
           compared_with_best(metrics, best));
}

}  // namespace

RunRecorder::RunRecorder(const TrainingRun& run, int64_t first_step)
    : run_(run),
      log_({.first_step = first_step,
            .last_step = run.plan.options.max_number_of_steps,
            .every_n_steps = run.plan.options.log_every_n_steps,
            .total_batch = run.plan.options.global_batch()}),
      summaries_({.folder = run.folder->path(),
                  .every_secs = run.plan.options.save_summaries_secs,
                  .first_step = first_step,
                  .last_step = run.plan.options.max_number_of_steps,
                  .total_batch = run.plan.options.global_batch(),
                  .step = run.plan.step,
                  .variables = run.plan.variables}),
      saver_({.every_secs = run.plan.options.save_interval_secs,
              .every_steps = run.plan.options.save_interval_steps,
              .saved_step = run.plan.resumes ? std::optional(first_step) : std::nullopt},
             run.trainer, *run.folder) {}

bool RunRecorder::needs_weights_after(int64_t step) const {
  return summaries_.histograms_are_due(step) || saver_.is_due(step);
}

void RunRecorder::step_done(StepMetrics metrics) {
  const int64_t step = metrics.step;
  const bool with_histograms = summaries_.histograms_are_due(step);
  std::optional<LossParts> parts;
  if (log_.logs(step) || with_histograms) parts = run_.trainer.loss_parts();
  record(std::move(metrics), parts);
  if (with_histograms) summaries_.write_histograms(step, run_.trainer.download());
}

void RunRecorder::earlier_step_done(StepMetrics metrics, const LossParts& parts) {
  record(std::move(metrics), parts);
  saver_.check_on_writing();
}

void RunRecorder::record(StepMetrics metrics, const std::optional<LossParts>& parts) {
  if (parts) metrics.heads = head_losses(*parts);
  if (log_.step_done(metrics)) run_.folder->record(metrics);
  summaries_.step_done(metrics, parts);
}

void RunRecorder::validation_done(const ValidationMetrics& metrics, double seconds) {
  const Stopwatch writing;
  log_validation(metrics, run_.validator->best().score());
  run_.folder->record(metrics);
  summaries_.write(metrics.step, summaries_of(metrics.heads));
  log_.exclude_time(seconds + writing.seconds());
  summaries_.exclude_time(seconds + writing.seconds());
}

std::vector<HeadLoss> RunRecorder::head_losses(const LossParts& parts) const {
  std::vector<HeadLoss> heads;
  for (const Head& head : run_.plan.step.spec.model->heads()) {
    if (!head.name.empty()) heads.push_back({head.name, parts.heads[heads.size()]});
  }
  return heads;
}

}  // namespace tic
