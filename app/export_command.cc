#include "app/commands.h"
#include "inference/inference_settings.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"

namespace tic {
namespace {

constexpr std::string_view kExportIntroduction =
    R"(Writes a checkpoint's model as one file for ONNX or TensorFlow Lite, in float or in int8, with the
class names and the preprocessing in its metadata. Or writes its weights for PyTorch's timm.

Usage: train_image_classifier export --checkpoint_path=PATH --output_file=FILE --flag=value ...

Examples:
  # One of this program's runs
  train_image_classifier export --checkpoint_path=runs/photos --output_file=photos.onnx

  # For a phone or a microcontroller, with what int8 costs in accuracy
  train_image_classifier export --checkpoint_path=runs/photos --quantize=int8 --output_file=photos.tflite

  # For timm.create_model("local-dir:for_timm", pretrained=True)
  train_image_classifier export --checkpoint_path=runs/photos --output_file=for_timm/model.safetensors

  # Somebody else's checkpoint
  train_image_classifier export --checkpoint_path=mobilenet_v2_1.0_224.ckpt \
      --labels_file=imagenet.txt --output_file=mobilenet.onnx
)";

}  // namespace

Flags export_flags(ExportOptions& options) {
  const FlagGroup exporting{
      "Export",
      {{"checkpoint_path", path_or_url(options.checkpoint_path),
        "The weights: a checkpoint, or a folder, archive, URL or hf://owner/name. A flags.txt "
        "beside it supplies the flags of the model."},
       {"output_file", path(options.output_file),
        "The file to write: NAME.onnx, NAME.tflite, NAME.cc for the same as a C array, or "
        "FOLDER/model.safetensors, with a config.json for timm."},
       {"moving_average_decay", number(options.moving_average_decay, kZeroToOne),
        "0 exports the plain weights, and any other value their moving averages. Unset: the "
        "averages, if the checkpoint has them."},
       {"labels_file", path(options.labels_file),
        "The class names for the metadata, one on each line. Unset: the checkpoint's."},
       {"quantize", choice(options.quantize, {"int8", "none"}),
        "int8 calibrates on the split train, unless --quantize_delay has learned the ranges, and "
        "scores the result. none writes floats. Unset: int8 if the checkpoint has learned ranges."},
       {"calibration_examples", number(options.calibration_examples, kOneOrMore),
        "The most pictures to calibrate on."},
       {"json", boolean(options.json),
        "Prints the file's size, and any scores, as one JSON object."}}};
  return {exporting, data_flags(options.common), model_flags(options.common, "eval_image_size"),
          device_flags(options.common)};
}

void run_export(const Arguments& arguments) {
  ExportOptions options;
  const Flags flags = export_flags(options);
  if (answered_with_help(arguments, kExportIntroduction, flags)) return;
  refuse_many_workers("export", find_launch());
  const Settings given = parse_arguments(arguments, flags);
  given.apply(flags);  // So that a mistake in them comes before any download.
  with_run_settings(given).apply(flags);
  export_model(options);
}

}  // namespace tic
