#include "training/split_scorer.h"

#include <algorithm>

#include "base/process/activity.h"
#include "inference/feature_extraction.h"
#include "run/plan/choices.h"
#include "step/names.h"

namespace tic {
namespace {

// Heads train on large batches, which a trunk has no memory for.
constexpr int kMaxPicturesForFeatures = 16;

CommonOptions options_to_score_in(const RunPlan& plan) {
  CommonOptions options = plan.options.common;
  options.dataset.max_bad_examples = kAnyNumberOfBadExamples;  // The log counts them.
  return options;
}

// The pictures are the split's, and the model is the one in training.
ModelSpec spec_to_score(const RunPlan& plan, const CommonOptions& options, const Dataset& split,
                        ModelPart part) {
  const DatasetInfo& training = plan.data.training->info();
  ModelSpec spec = inference_spec_for(options, training);
  spec.pixel_channels = split.info().channels;
  spec.grayscale |= training.channels == 1;
  spec.part = part;
  spec.is_int8 = plan.options.step.quantizes();
  return spec;
}

}  // namespace

CloneEvaluators::CloneEvaluators(const ModelSpec& spec, int clones, Trainer& trainer)
    : trainer_(trainer), evaluators_(clones) {
  trainer.on_each_clone(
      [&](int clone, Device& device) { evaluators_[clone].emplace(spec, device); });
}

// Only the chief's first clone has the statistics and the averages.
NamedTensors CloneEvaluators::load_weights(bool uses_averages, const Cluster& cluster) {
  const NamedTensors stored = cluster.is_chief() ? trainer_.download() : NamedTensors();
  NamedTensors weights;
  for (const ModelVariable& variable : evaluators_.front()->variables()) {
    const bool is_averaged = uses_averages && variable.role != VariableRole::kForInt8;
    const Tensor& tensor = weights[variable.name] =
        cluster.is_chief() ? stored.at(is_averaged ? average_of(variable.name) : variable.name)
                           : Tensor::zeros(floats(variable.shape));
    cluster.broadcast({tensor.data(), tensor.type().bytes()});
  }
  trainer_.on_each_clone([&](int clone, Device& /*device*/) { evaluators_[clone]->load(weights); });
  return weights;
}

Infer CloneEvaluators::infer() {
  return [this](std::span<const Batch> batches) {
    std::vector<HeadOutputs> outputs(batches.size());
    trainer_.on_each_clone([&](int clone, Device& /*device*/) {
      const Activity scoring("scoring a batch");
      if (clone < batches.size()) outputs[clone] = evaluators_[clone]->run(batches[clone]);
    });
    return outputs;
  };
}

std::shared_ptr<const FeatureTable> features_for_run(const RunPlan& plan, const Dataset& split,
                                                     Trainer& trainer) {
  if (!plan.options.cache_features) return nullptr;
  CommonOptions options = options_to_score_in(plan);
  options.batch_size = std::min(options.batch_size, kMaxPicturesForFeatures);
  const ModelSpec spec = spec_to_score(plan, options, split, ModelPart::kTrunk);
  CloneEvaluators trunk(spec, options.devices.clones, trainer);
  const NamedTensors weights = trunk.load_weights(/*uses_averages=*/false, Cluster());
  return extract_features(split,
                          {options, spec, weights, trainer.describe_device(), trunk.infer()});
}

SplitScorer::SplitScorer(const RunPlan& plan, const Dataset& split, Trainer& trainer,
                         const Cluster& cluster)
    : plan_(plan),
      split_(split),
      cluster_(cluster),
      options_(options_to_score_in(plan)),
      spec_(spec_to_score(plan, options_, split, plan.step.spec.part)),
      features_(features_for_run(plan, split, trainer)),
      evaluators_(spec_, options_.devices.clones, trainer) {
  if (features_ != nullptr) reported_bad_examples_ = features_->bad_examples;
}

std::unique_ptr<Evaluation> SplitScorer::start_evaluation() const {
  return plan_.step.task->start_evaluation(spec_, same_classes(plan_.data.training->info()));
}

std::unique_ptr<Evaluation> SplitScorer::score_weights(const ScoringHooks& hooks) {
  evaluators_.load_weights(plan_.step.scores_averages(), cluster_);
  std::unique_ptr<Evaluation> evaluation = start_evaluation();
  score({.options = options_,
         .dataset = split_,
         .cluster = cluster_,
         .reported_bad_examples = &reported_bad_examples_,
         .hooks = hooks,
         .features = features_},
        evaluators_.infer(), *evaluation);
  return evaluation;
}

}  // namespace tic
