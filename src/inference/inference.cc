#include "inference/inference.h"

#include <algorithm>
#include <cmath>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "io/detection/label_map.h"
#include "io/text/labels.h"
#include "models/pretrained/recognition.h"
#include "run/plan/choices.h"
#include "run/train_dir/best_score.h"
#include "run/train_dir/metrics_file.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {
namespace {

std::vector<std::string> read_labels_file(const std::string& labels_file, int classes,
                                          bool is_binary) {
  std::vector<std::string> names =
      labels_file.ends_with(".pbtxt")
          ? with_unused_classes(read_label_map(labels_file).names, classes)
          : read_labels(labels_file);
  if (is_binary && names.size() == 2) return names;
  // ImageNet's lists and checkpoints each come with and without Slim's background class.
  if (names.size() == 1000 && classes == 1001) {
    log_info("{} has 1,000 names for 1,001 classes, so class 0 is taken as the background",
             labels_file);
    names.insert(names.begin(), "background");
  } else if (names.size() == 1001 && classes == 1000) {
    log_info("{} has 1,001 names for 1,000 classes, so its first, \"{}\", is dropped", labels_file,
             names[0]);
    names.erase(names.begin());
  }
  if (names.size() != classes) {
    fail("--labels_file={} has {}, but the checkpoint has {}. Give one name for each, in order",
         labels_file, count_of(names.size(), "name"), count_of(classes, "class"));
  }
  return names;
}

bool lacks_head(const Pretrained& pretrained, const Model& model) {
  return pretrained.is_imported && model.file == nullptr &&
         stored_sizes(model, pretrained.checkpoint.types()).classes.front() == 0;
}

}  // namespace

void require_head(const Pretrained& pretrained, const Model& model) {
  if (!lacks_head(pretrained, model)) return;
  fail(
      "{} has no head, and so no classes. Train one with --recipe=linear_probe and this "
      "--checkpoint_path, or take its features with `predict --json --embeddings`",
      pretrained.checkpoint.prefix().string());
}

void require_checkpoint_path(const std::string& checkpoint_path) {
  if (!checkpoint_path.empty()) return;
  fail_usage("--checkpoint_path is missing. Give it a checkpoint, or the --train_dir of a run");
}

bool uses_averages(const Model& model, const CheckpointReader& checkpoint,
                   std::optional<double> moving_average_decay) {
  return moving_average_decay ? moving_average_decay != 0
                              : model.scores_averages() && has_moving_averages(checkpoint);
}

void log_if_best_scores_higher(const std::string& checkpoint_path, const CheckpointReader& latest) {
  if (!is_folder(checkpoint_path)) return;
  const std::optional<CheckpointScore> best = read_best_score(checkpoint_path);
  const int64_t step = global_step_of(latest);
  const std::optional<CheckpointScore> own = read_validation_score(checkpoint_path, step);
  if (!best || (own ? own->value >= best->value : best->step == step)) return;
  log_info(
      "This is the run's latest checkpoint, of step {}, which {}. Its best, of step {}, scores "
      "{:.4f}. To use that: --checkpoint_path={}",
      step, own ? fmt::format("validated at {:.4f}", own->value) : "was not validated", best->step,
      best->value, shell_quoted((fs::path(checkpoint_path) / kBestFolder).string()));
}

void log_model(const ModelSpec& spec, const CommonOptions& options, bool use_averages) {
  log_info("Model: {} at {} px, {} preprocessing, with its {}{}", options.model_name,
           to_string(spec.image_size), options.preprocessing_name,
           use_averages ? "moving averages" : "plain weights",
           spec.is_int8 ? ", rounded to int8" : "");
}

ModelSpec stored_spec(const Pretrained& pretrained, const CommonOptions& options,
                      const DatasetInfo& data) {
  ModelSpec spec = fit_to_checkpoint(inference_spec_for(options, data), pretrained.checkpoint);
  for (const size_t head : pretrained.binary_heads) spec.multi_label[head] = true;
  if (options.quantize == true && !spec.is_int8) {
    fail_usage(
        "--quantize needs the ranges that this program's --quantize_delay learns, and {} has none. "
        "`export --quantize=int8` calibrates some, and scores the result",
        pretrained.checkpoint.prefix().string());
  }
  if (options.quantize == false) spec.is_int8 = false;
  return spec;
}

LoadedModel load_for_inference(const Pretrained& pretrained, const CommonOptions& options,
                               const DatasetInfo& data, std::optional<double> moving_average_decay,
                               Device& device, bool with_embedding) {
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  ModelSpec spec = stored_spec(pretrained, options, data);
  if (with_embedding && lacks_head(pretrained, *spec.model)) {
    spec.part = ModelPart::kTrunk;
  } else {
    require_head(pretrained, *spec.model);
    spec.gives_embedding = with_embedding;
  }
  spec.image_type = image_type_of(device.precision());
  const bool use_averages = uses_averages(*spec.model, checkpoint, moving_average_decay);
  LoadedModel model{spec, Evaluator(spec, checkpoint, use_averages, device)};
  log_placement(options.devices, [&] { return model.evaluator.placement(); });

  log_model(spec, options, use_averages);
  log_info("Device: {}, in {}", device.description(), name_of(device.precision()));
  return model;
}

HeadOutputs finite_row(const HeadOutputs& batch, int64_t row, int64_t batch_size,
                       const Dataset& dataset, int64_t example) {
  HeadOutputs logits;
  for (const std::span<const float> of_head : batch) {
    const int64_t width = std::ssize(of_head) / batch_size;
    logits.push_back(of_head.subspan(row * width, width));
    if (std::ranges::all_of(logits.back(), [](float logit) { return std::isfinite(logit); })) {
      continue;
    }
    throw Error(ExitStatus::kNotFinite,
                fmt::format("the logits for {} are not finite. Choose an earlier checkpoint",
                            dataset.location(example)));
  }
  return logits;
}

ClassNames stored_class_names(const std::string& labels_file, const Pretrained& pretrained,
                              const ModelSpec& spec) {
  ClassNames names = pretrained.class_names;
  if (!labels_file.empty()) {
    names.front() = read_labels_file(labels_file, spec.classes.front(),
                                     std::ranges::count(pretrained.binary_heads, 0) > 0);
  }
  return names;
}

ClassNames class_names_to_print(const std::string& labels_file, const Pretrained& pretrained,
                                const ModelSpec& spec) {
  ClassNames names = stored_class_names(labels_file, pretrained, spec);
  for (size_t head = 0; head < names.size(); ++head) {
    const bool is_binary = std::ranges::count(pretrained.binary_heads, head) > 0;
    if (names[head].empty()) {
      log_info("The classes{} go by their numbers, as the checkpoint has no names{}",
               for_head(spec, head), head == 0 ? ". --labels_file gives some" : "");
      const int classes = is_binary ? 2 : spec.classes[head];
      // After a background, ids count from 1.
      names[head] = spec.head(head).logits_bias.has_background ? with_unused_classes({}, classes)
                                                               : numbered_names(classes);
    }
    if (!is_binary) continue;
    names[head] = {names[head].back()};
    log_info("The checkpoint has one logit{}, whose sigmoid is the probability of the class \"{}\"",
             for_head(spec, head), names[head].front());
  }
  return names;
}

}  // namespace tic
