#include "inference/inference.h"

#include <algorithm>
#include <cmath>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "run/plan/choices.h"
#include "run/train_dir/best_score.h"
#include "run/train_dir/metrics_file.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {

void require_checkpoint_path(const std::string& checkpoint_path) {
  if (!checkpoint_path.empty()) return;
  fail_usage("--checkpoint_path is missing. Give it a checkpoint, or the --train_dir of a run");
}

bool uses_averages(const CheckpointReader& checkpoint, std::optional<double> moving_average_decay) {
  return moving_average_decay ? moving_average_decay != 0 : has_moving_averages(checkpoint);
}

void log_if_best_scores_higher(const std::string& checkpoint_path, const CheckpointReader& latest) {
  if (!is_folder(checkpoint_path)) return;
  const std::optional<CheckpointScore> best = read_best_score(checkpoint_path);
  const int64_t step = global_step_of(latest);
  const std::optional<CheckpointScore> own = read_validation_score(checkpoint_path, step);
  if (!best || (own ? own->accuracy >= best->accuracy : best->step == step)) return;
  log_info(
      "This is the run's latest checkpoint, of step {}, which {}. Its best, of step {}, scores "
      "{:.4f}. To use that: --checkpoint_path={}",
      step, own ? fmt::format("validated at {:.4f}", own->accuracy) : "was not validated",
      best->step, best->accuracy, shell_quoted((fs::path(checkpoint_path) / kBestFolder).string()));
}

void log_model(const Classifier& classifier, const CommonOptions& options, bool use_averages) {
  log_info("Model: {} at {} px, {} preprocessing, with its {}", options.model_name,
           to_string(classifier.image_size), options.preprocessing_name,
           use_averages ? "moving averages" : "plain weights");
}

LoadedModel load_for_inference(const CheckpointReader& checkpoint, const CommonOptions& options,
                               const DatasetInfo& data, std::optional<double> moving_average_decay,
                               Device& device) {
  Classifier classifier =
      fit_to_checkpoint(classifier_for(options, data, DType::kFloat32), checkpoint);
  classifier.image_type = image_type_of(device.precision());
  const bool use_averages = uses_averages(checkpoint, moving_average_decay);
  LoadedModel model{classifier, Evaluator(classifier, checkpoint, use_averages, device)};
  log_placement(options.devices, [&] { return model.evaluator.placement(); });

  log_model(classifier, options, use_averages);
  log_info("Device: {}, in {}", device.description(), name_of(device.precision()));
  return model;
}

HeadLogits finite_row(const HeadLogits& batch, int64_t row, const Classifier& classifier,
                      const Dataset& dataset, int64_t example) {
  HeadLogits logits;
  for (size_t head = 0; head < batch.size(); ++head) {
    const int64_t width = classifier.classes_of(head);
    logits.push_back(batch[head].subspan(row * width, width));
    if (std::ranges::all_of(logits.back(), [](float logit) { return std::isfinite(logit); }))
      continue;
    throw Error(ExitStatus::kNotFinite,
                fmt::format("the logits for {} are not finite. Choose an earlier checkpoint",
                            dataset.location(example)));
  }
  return logits;
}

}  // namespace tic
