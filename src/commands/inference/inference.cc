#include "commands/inference/inference.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "commands/common/choices.h"

namespace tic {

void require_checkpoint_path(const std::string& checkpoint_path) {
  if (!checkpoint_path.empty()) return;
  fail_usage("--checkpoint_path is missing. Give it a checkpoint, or the --train_dir of a run");
}

bool asks_for_averages(std::optional<double> moving_average_decay) {
  return moving_average_decay.value_or(0) != 0;
}

void log_model(const Classifier& classifier, const CommonOptions& options,
               const CheckpointReader& checkpoint, bool use_averages) {
  log_info("Model: {} at {} px, {} preprocessing, with its {}", options.model_name,
           to_string(classifier.image_size), options.preprocessing_name,
           use_averages ? "moving averages" : "plain weights");
  if (!use_averages && has_moving_averages(checkpoint)) {
    log_info("It also has moving averages, which --moving_average_decay=0.9999 uses instead");
  }
}

LoadedModel load_for_inference(const CheckpointReader& checkpoint, const CommonOptions& options,
                               const DatasetInfo& data, std::optional<double> moving_average_decay,
                               Device& device) {
  const Classifier classifier =
      fit_to_checkpoint(classifier_for(options, data, DType::kFloat32), checkpoint);
  const bool use_averages = asks_for_averages(moving_average_decay);
  LoadedModel model{classifier, Evaluator(classifier, checkpoint, use_averages, device)};
  log_placement(options.devices, [&] { return model.evaluator.placement(); });

  log_model(classifier, options, checkpoint, use_averages);
  log_info("Device: {}", device.description());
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
