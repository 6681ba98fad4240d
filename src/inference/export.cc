#include "inference/export.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/log.h"
#include "base/process/watchdog.h"
#include "base/text.h"
#include "inference/export_file.h"
#include "inference/frozen/freeze.h"
#include "inference/inference.h"
#include "inference/int8/calibration.h"
#include "inference/int8/int8_data.h"
#include "inference/int8/int8_scores.h"
#include "inference/timm_export.h"
#include "run/options/shared_flags.h"
#include "run/plan/choices.h"
#include "run/plan/model_choice.h"
#include "run/plan/open_checkpoint.h"
#include "run/train_dir/recorded_history.h"
#include "run/train_dir/run_record.h"
#include "runtime/failure.h"
#include "tasks/tasks.h"

namespace tic {
namespace {

// Nothing if the flag leaves it to the checkpoint.
std::optional<bool> asks_for_int8(const std::string& quantize, ExportFormat format) {
  const std::optional<bool> int8 = parse_quantize(quantize);
  if (!int8 && !trim(quantize).empty()) {
    fail_usage("--quantize={} is not known. Give int8 or none", quantize);
  }
  if (format != ExportFormat::kTimm) return int8;
  if (int8 == true)
    fail_usage("timm takes only float weights. Drop --quantize, or export to .tflite or .onnx");
  return false;
}

void check_finite(const NamedTensors& variables, const CheckpointReader& checkpoint) {
  for (const auto& [name, tensor] : variables) {
    if (std::ranges::all_of(tensor.values<float>(), [](float x) { return std::isfinite(x); })) {
      continue;
    }
    throw Error(ExitStatus::kNotFinite,
                fmt::format("{}: {} is not finite. Choose an earlier checkpoint",
                            checkpoint.prefix().string(), name));
  }
}

struct Export {
  const ExportOptions& options;  // With their choices made.
  ExportFormat format;
  const Pretrained& pretrained;  // With the names of --labels_file.
  ModelSpec spec;
  ModelMetadata metadata;

  // Returns its size.
  size_t write_file(NamedTensors values) const {
    return write_network(freeze(inference_graph(spec), std::move(values), metadata.outputs.names),
                         metadata, format, options.output_file);
  }
};

// The file is of use without a score, as when the pictures have no labels.
std::optional<Int8Scores> try_to_score(const Export& job, const NamedTensors& variables,
                                       const Int8Data& data, Device& device) {
  std::string why_not = data.why_unscored;
  try {
    if (data.scored != nullptr)
      return score_int8(job.pretrained, variables, *data.scored, job.options.common, device);
  } catch (const DeviceFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.status() == ExitStatus::kNotFinite) throw;
    why_not = error.what();
  }
  log_warning("{} is not scored: {}", job.options.output_file, why_not);
  return std::nullopt;
}

void export_in_int8(Export job, NamedTensors variables) {
  const ExportOptions& options = job.options;
  const std::unique_ptr<Device> device = open_device(options.common.devices);
  const Int8Data data = open_int8_data(job.pretrained, options.common,
                                       job.spec.is_int8 ? 0 : options.calibration_examples);
  if (!job.spec.is_int8) {
    variables.merge(calibrate(job.spec, variables, *data.calibration, options.common, *device));
    job.spec.is_int8 = true;
  }
  const size_t bytes = job.write_file(variables);
  const std::optional<Int8Scores> scores = try_to_score(job, variables, data, *device);
  print_result(
      (options.json ? export_as_json : describe_export)(options.output_file, bytes, scores));
}

}  // namespace

void export_model(ExportOptions options) {
  const Watchdog watchdog(options.common.devices.stall_timeout_secs);
  require_checkpoint_path(options.checkpoint_path);
  const ExportFormat format = check_export_file(options.output_file);
  const std::optional<bool> int8 = asks_for_int8(options.quantize, format);

  CommonOptions& common = options.common;
  Pretrained pretrained = open_checkpoint(options.checkpoint_path, common);
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  if (!common.image_size && model_of(common).file == nullptr) {
    fail_usage(
        "{} does not say what size of picture it was trained on, and the file fixes one. Give that "
        "size, which for this model is usually --eval_image_size={}",
        checkpoint.prefix().string(), model_of(common).default_image_size);
  }
  common = with_choices_made(common, "eval_image_size");
  common.dataset.max_bad_examples =
      common.dataset.max_bad_examples.value_or(kAnyNumberOfBadExamples);
  if (int8 == false) common.quantize = false;
  const ModelSpec spec = stored_spec(pretrained, common, stand_in_dataset(1));
  require_head(pretrained, *spec.model);
  const ExportedOutputs outputs = make_task(spec)->exported_outputs(
      spec, class_names_to_print(options.labels_file, pretrained, spec));
  if (outputs.decoding && (format != ExportFormat::kOnnx || int8 == true)) {
    fail_usage(
        "a detector is exported only to ONNX, in floats. Give --output_file=NAME.onnx alone");
  }
  if (format == ExportFormat::kTimm) check_timm_has(spec);
  const bool use_averages = uses_averages(*spec.model, checkpoint, options.moving_average_decay);

  log_info("Exporting {}", checkpoint.prefix().string());
  NamedTensors variables =
      read_for_inference(inference_graph(spec).variables, *spec.model, checkpoint, use_averages);
  check_finite(variables, checkpoint);
  log_model(spec, common, use_averages);
  log_if_best_scores_higher(options.checkpoint_path, checkpoint);

  const ModelMetadata metadata{.model_name = std::string(spec.model->name),
                               .preprocessing = *spec.preprocessing,
                               .exif_rotation = common.dataset.exif_rotation.value_or(true),
                               .levels = common.levels.mapping(),
                               .outputs = outputs,
                               .global_step = global_step_of(checkpoint),
                               .has_averaged_weights = use_averages};
  if (format == ExportFormat::kTimm) {
    return write_for_timm(spec, variables, outputs.class_names.front(),
                          history_of_weights(checkpoint.prefix(), common.dataset),
                          options.output_file);
  }

  if (!options.labels_file.empty()) pretrained.class_names.front() = outputs.class_names.front();
  const Export job{options, format, pretrained, spec, metadata};
  if (int8.value_or(spec.is_int8)) return export_in_int8(job, std::move(variables));
  const size_t bytes = job.write_file(std::move(variables));
  if (options.json) print_result(export_as_json(options.output_file, bytes, std::nullopt));
}

}  // namespace tic
