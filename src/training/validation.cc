#include "training/validation.h"

#include <cmath>
#include <utility>

#include "base/process/activity.h"
#include "distributed/collectives.h"
#include "run/plan/choices.h"
#include "run/train_dir/metrics_file.h"
#include "step/names.h"

namespace tic {
namespace {

// The pictures are the split's, and the model is the one in training. It computes in float32, as
// eval does.
ModelSpec spec_to_score(const CommonOptions& options, const DatasetInfo& training,
                        const DatasetInfo& split) {
  ModelSpec spec = spec_for(options, training, DType::kFloat32);
  spec.pixel_channels = split.channels;
  spec.grayscale |= training.channels == 1;
  return spec;
}

}  // namespace

Validator::Validator(const RunPlan& plan, Trainer& trainer, const Cluster& cluster)
    : plan_(plan),
      trainer_(trainer),
      cluster_(cluster),
      scoring_options_(plan.options.common),
      spec_(spec_to_score(plan.options.common, plan.data.training->info(),
                          plan.data.validation->info())),
      evaluators_(plan.options.common.devices.clones) {
  scoring_options_.dataset.max_bad_examples = kAnyNumberOfBadExamples;  // The log counts them.
  if (cluster.is_chief()) {
    best_.emplace(plan, trainer, reported_bad_examples_);
    if (plan.resumes) {
      history_ = read_validation_history(plan.options.train_dir, plan.start.step,
                                         plan.description.record.data.since_step);
    }
  }
  broadcast_from_chief(cluster, history_);
  trainer.on_each_clone(
      [&](int clone, Device& device) { evaluators_[clone].emplace(spec_, device); });
}

bool Validator::is_due(Progress progress) const {
  const TrainOptions& options = plan_.options;
  if (progress.step == 0 || progress.step == history_.last_step) return false;
  if (progress.step == options.max_number_of_steps) return true;
  if (options.validation.every_n_steps) {
    return progress.step % *options.validation.every_n_steps == 0;
  }
  const double period = options.validation.every_n_epochs.value_or(1) * plan_.data.training->size();
  return std::floor(progress.position / period) >
         std::floor((progress.position - options.global_batch()) / period);
}

bool Validator::should_stop_early() const {
  const std::optional<int>& patience = plan_.options.validation.patience;
  return patience && history_.since_best >= *patience;
}

ValidationMetrics Validator::validate(Progress progress, const ScoringHooks& hooks) {
  const Activity activity("validating step", progress.step);
  load_weights();
  const auto infer = [&](std::span<const Batch> batches) {
    std::vector<HeadOutputs> outputs(batches.size());
    trainer_.on_each_clone([&](int clone, Device& /*device*/) {
      const Activity scoring("scoring a batch");
      if (clone < batches.size()) outputs[clone] = evaluators_[clone]->run(batches[clone]);
    });
    return outputs;
  };
  const std::unique_ptr<Evaluation> evaluation =
      plan_.step.task->start_evaluation(spec_, same_classes(plan_.data.training->info()));
  score({.options = scoring_options_,
         .dataset = *plan_.data.validation,
         .cluster = cluster_,
         .reported_bad_examples = &reported_bad_examples_,
         .hooks = hooks},
        infer, *evaluation);

  const CheckpointScore own = score_of(*evaluation, plan_, progress);
  ValidationMetrics metrics{own.step, own.epoch, own.examples, own.bad_examples,
                            evaluation->metrics()};
  if (cluster_.is_chief()) metrics.is_best = update_best(*evaluation, progress);
  broadcast_from_chief(cluster_, metrics.is_best);
  history_.add(own, metrics.is_best);
  return metrics;
}

// Returns whether the step is the best so far. A job that repeats the steps which led to best/
// judges them as they were judged then, so that its lines and its patience are those of an unbroken
// run.
bool Validator::update_best(const Evaluation& evaluation, Progress progress) {
  if (best_->save_if_better(evaluation, progress)) return true;
  return best_->is_being_replayed() && best_->score() && progress.step <= best_->score()->step &&
         score_of(evaluation, plan_, progress).beats(history_.best);
}

// Only the chief's first clone has the statistics and the averages.
void Validator::load_weights() {
  const bool is_chief = cluster_.is_chief();
  const bool uses_averages = plan_.options.step.keeps_averages();
  const NamedTensors stored = is_chief ? trainer_.download() : NamedTensors();
  NamedTensors weights;
  for (const ModelVariable& variable : evaluators_.front()->variables()) {
    const Tensor& tensor = weights[variable.name] =
        is_chief ? stored.at(uses_averages ? average_of(variable.name) : variable.name)
                 : Tensor::zeros(floats(variable.shape));
    cluster_.broadcast({tensor.data(), tensor.type().bytes()});
  }
  trainer_.on_each_clone([&](int clone, Device& /*device*/) { evaluators_[clone]->load(weights); });
}

}  // namespace tic
