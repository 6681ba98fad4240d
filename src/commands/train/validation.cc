#include "commands/train/validation.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "base/activity.h"
#include "base/log.h"
#include "base/text.h"
#include "cluster/sharing.h"
#include "commands/common/choices.h"
#include "commands/common/worker_checks.h"
#include "datasets/shared_dataset.h"
#include "datasets/splits.h"
#include "training/names.h"

namespace tic {
namespace {

bool is_asked_for(const ValidationOptions& options) {
  return options.every_n_steps || options.every_n_epochs || !options.split.empty() ||
         options.patience;
}

bool is_turned_off(const ValidationOptions& options) {
  return options.every_n_steps ? options.every_n_steps == 0 : options.every_n_epochs == 0;
}

std::unique_ptr<Dataset> open_like(const Dataset& training, const TrainOptions& options) {
  DatasetOptions split = options.common.dataset;
  split.split = options.validation.split.empty() ? "validation" : options.validation.split;
  std::unique_ptr<Dataset> dataset = open_dataset(split);
  for (size_t head = 0; head < training.info().heads(); ++head) {
    const std::vector<std::string>& trained = training.info().names_of_head(head);
    const std::vector<std::string>& names = dataset->info().names_of_head(head);
    if (names.size() <= trained.size()) continue;
    fail("the split {} has {}, and {} only {}", split.split, count_of(std::ssize(names), "class"),
         training.info().split, trained.size());
  }
  if (dataset->info().channels < training.info().channels) return in_colour(std::move(dataset));
  return dataset;
}

// The pictures are the split's, and the model is the one in training.
Classifier classifier_to_score(const CommonOptions& options, const DatasetInfo& training,
                               const DatasetInfo& split) {
  Classifier classifier = classifier_for(options, training, DType::kFloat32);
  classifier.pixel_channels = split.channels;
  classifier.grayscale |= training.channels == 1;
  return classifier;
}

std::vector<ClassIds> own_classes(const DatasetInfo& training) {
  std::vector<ClassIds> classes(training.heads());
  for (size_t head = 0; head < classes.size(); ++head) {
    classes[head].names = training.names_of_head(head);
    classes[head].of_label.resize(classes[head].names.size());
    std::iota(classes[head].of_label.begin(), classes[head].of_label.end(), 0);
  }
  return classes;
}

}  // namespace

std::unique_ptr<Dataset> open_validation_split(const TrainOptions& options, const Dataset& training,
                                               const Cluster& cluster) {
  const ValidationOptions& validation = options.validation;
  if (is_turned_off(validation) || !(is_asked_for(validation) || options.num_epochs))
    return nullptr;

  std::unique_ptr<Dataset> split;
  try {
    split = open_like(training, options);
  } catch (const MissingSplit& missing) {
    if (is_asked_for(validation)) {
      fail(
          "cannot validate: {}. --eval_split_name chooses the split, and --validation_fraction "
          "holds one out of loose pictures",
          missing.finding());
    }
    log_info(
        "Training without validation, as there is no such split. --eval_split_name names another");
  } catch (const Error& error) {
    if (is_asked_for(validation)) fail("cannot validate: {}", error.what());
    log_warning("Training without validation: {}", error.what());
  }
  bool validates = split != nullptr;
  take_from_chief(cluster, validates);
  if (!validates) return nullptr;
  if (split == nullptr)
    fail("this worker lacks the validation split that worker 0 has. Copy it here");
  check_same_dataset(cluster, *split);
  return split;
}

Validator::Validator(const Setup& setup, ValidationHistory history)
    : setup_(setup),
      scoring_options_(setup.options.common),
      classifier_(
          classifier_to_score(setup.options.common, setup.training.info(), setup.split.info())),
      classes_(own_classes(setup.training.info())),
      evaluators_(setup.options.common.devices.clones),
      history_(history) {
  scoring_options_.dataset.max_bad_examples.reset();  // That limit is the training split's.
  take_from_chief(setup.cluster, history_);
  setup.trainer.on_each_clone(
      [&](int clone, Device& device) { evaluators_[clone].emplace(classifier_, device); });
}

bool Validator::is_due(Progress progress) const {
  const TrainOptions& options = setup_.options;
  if (progress.step == 0 || progress.step == history_.last_step) return false;
  if (progress.step == options.max_number_of_steps) return true;
  if (options.validation.every_n_steps)
    return progress.step % *options.validation.every_n_steps == 0;
  const double period = options.validation.every_n_epochs.value_or(1) * setup_.training.size();
  return std::floor(progress.position / period) >
         std::floor((progress.position - options.global_batch()) / period);
}

bool Validator::has_lost_patience() const {
  const std::optional<int>& patience = setup_.options.validation.patience;
  return patience && history_.since_best >= *patience;
}

Validation Validator::validate(Progress progress, const std::function<void()>& between_batches) {
  const Activity activity("validating step", progress.step);
  load_weights();
  const auto infer = [&](std::span<const Batch> batches) {
    between_batches();
    std::vector<HeadLogits> logits(batches.size());
    setup_.trainer.on_each_clone([&](int clone, Device& /*device*/) {
      const Activity scoring("scoring a batch");
      if (clone < batches.size())
        logits[clone] = evaluators_[clone]->logits_of_heads(batches[clone]);
    });
    return logits;
  };
  Evaluation evaluation =
      score({scoring_options_, setup_.split, classifier_, classes_, setup_.cluster}, infer);

  ValidationMetrics metrics{
      .step = progress.step,
      .epoch = static_cast<double>(progress.position) / setup_.training.size(),
      .examples = evaluation.heads.front().scores.overall().examples};
  for (const HeadScores& head : evaluation.heads) {
    const Scores& scores = head.scores;
    metrics.heads.push_back(
        {head.name, scores.overall().accuracy(), scores.recall_5(), scores.loss()});
  }
  metrics.is_best = history_.add(progress.step, metrics.heads[0].accuracy, metrics.heads[0].loss);
  return {std::move(metrics), std::move(evaluation)};
}

// Only the chief's first clone has the statistics and the averages.
void Validator::load_weights() {
  const bool is_chief = setup_.cluster.is_chief();
  const bool uses_averages = setup_.options.step.keeps_averages();
  const NamedTensors stored = is_chief ? setup_.trainer.download() : NamedTensors();
  NamedTensors weights;
  for (const ModelVariable& variable : evaluators_.front()->variables()) {
    const Tensor& tensor = weights[variable.name] =
        is_chief ? stored.at(uses_averages ? average_of(variable.name) : variable.name)
                 : Tensor::zeros(floats(variable.shape));
    setup_.cluster.broadcast({tensor.data(), tensor.type().bytes()});
  }
  setup_.trainer.on_each_clone(
      [&](int clone, Device& /*device*/) { evaluators_[clone]->load(weights); });
}

}  // namespace tic
