#include "inference/export.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/output_files.h"
#include "base/process/watchdog.h"
#include "base/text.h"
#include "inference/inference.h"
#include "inference/inference_graph.h"
#include "inference/onnx/metadata.h"
#include "inference/onnx/serialize.h"
#include "inference/onnx/translate.h"
#include "inference/timm_export.h"
#include "run/plan/choices.h"
#include "run/plan/open_checkpoint.h"
#include "run/train_dir/run_record.h"
#include "tasks/tasks.h"

namespace tic {
namespace {

bool is_for_timm(const fs::path& file) {
  return to_lower(file.extension().string()) == ".safetensors";
}

void check_output_file(const fs::path& file) {
  if (file.empty()) fail_usage("--output_file is missing. Give it a name, such as model.onnx");
  if (!file.has_filename() || is_folder(file)) {
    fail("--output_file={} is a folder. Name a file, such as {}", file.string(),
         shell_quoted((file / "model.onnx").string()));
  }
  if (is_for_timm(file)) return check_timm_output(file);
  if (to_lower(file.extension().string()) != ".onnx") {
    fail_usage(
        "--output_file={} does not end in .onnx or .safetensors, the formats that export writes. "
        "Use --output_file={}",
        file.string(), shell_quoted(fs::path(file).replace_extension(".onnx").string()));
  }
  require_replaceable(file, is_exported_model, "Choose another --output_file");
}

std::vector<OutputName> output_names(const ModelSpec& spec) {
  std::vector<OutputName> names(spec.heads());
  for (size_t k = 0; k < names.size(); ++k) {
    names[k] = {inference_output(k), names.size() == 1 ? "logits" : "logits_" + spec.head(k).name};
  }
  return names;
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

std::string describe(const OnnxPort& port) {
  return fmt::format("{} [batch, {}", port.name, to_string(port.example_shape).substr(1));
}

void write_model(const OnnxModel& model, const fs::path& file) {
  const std::string bytes = serialize(model);
  if (file.has_parent_path()) make_folders(file.parent_path());
  write_file(file, bytes);

  std::vector<std::string> outputs(model.outputs.size());
  std::ranges::transform(model.outputs, outputs.begin(), describe);
  log_info("Wrote {}, {}: from {} to {}", file.string(), format_bytes(bytes.size()),
           describe(model.input), join(outputs, " and "));
}

}  // namespace

void export_model(ExportOptions options) {
  const Watchdog watchdog(options.common.devices.stall_timeout_secs);
  if (!is_for_timm(options.output_file)) require_onnx();
  require_checkpoint_path(options.checkpoint_path);
  check_output_file(options.output_file);

  const Pretrained pretrained = open_checkpoint(options.checkpoint_path, options.common);
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  const CommonOptions common = with_choices_made(options.common, "eval_image_size");
  const ModelSpec spec = stored_spec(pretrained, common, stand_in_dataset(1));
  require_head(pretrained, *spec.model);
  if (is_for_timm(options.output_file)) check_timm_has(spec);
  const bool use_averages = uses_averages(checkpoint, options.moving_average_decay);

  log_info("Exporting {}", checkpoint.prefix().string());
  const auto [graph, variables] = inference_graph(spec);
  NamedTensors values = read_for_inference(variables, *spec.model, checkpoint, use_averages);
  check_finite(values, checkpoint);
  log_model(spec, common, use_averages);
  log_if_best_scores_higher(options.checkpoint_path, checkpoint);

  const ClassNames class_names = class_names_to_print(options.labels_file, pretrained, spec);
  if (is_for_timm(options.output_file)) {
    return write_for_timm(spec, values, class_names.front(),
                          history_of_weights(checkpoint.prefix(), common.dataset),
                          options.output_file);
  }

  OnnxModel model = translate_to_onnx(graph, std::move(values), output_names(spec));
  model.name = spec.model->name;
  ModelMetadata metadata{.preprocessing = *spec.preprocessing,
                         .exif_rotation = common.dataset.exif_rotation.value_or(true),
                         .levels = common.levels.mapping(),
                         .global_step = global_step_of(checkpoint),
                         .has_averaged_weights = use_averages};
  metadata.class_names = class_names;
  for (size_t head = 0; head < spec.heads(); ++head)
    metadata.activations.push_back(make_task()->activation(spec, head));
  add_metadata(model, metadata);
  write_model(model, options.output_file);
}

}  // namespace tic
