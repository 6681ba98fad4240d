#include "app/commands.h"
#include "inference/inference_settings.h"
#include "run/flags/parser.h"

namespace tic {
namespace {

constexpr std::string_view kExportIntroduction =
    R"(Writes a checkpoint's model as one ONNX file, for any batch size, with the class names and the
preprocessing in its metadata. Or writes its weights for PyTorch's timm.

Usage: train_image_classifier export --checkpoint_path=PATH --output_file=FILE --flag=value ...

Examples:
  # One of this program's runs
  train_image_classifier export --checkpoint_path=runs/photos --output_file=photos.onnx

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
        "The file to write: NAME.onnx, or FOLDER/model.safetensors, with a config.json for timm."},
       {"moving_average_decay", number(options.moving_average_decay, kZeroToOne),
        "0 exports the plain weights, and any other value their moving averages. Unset: the "
        "averages, if the checkpoint has them."},
       {"labels_file", path(options.labels_file),
        "The class names for the metadata, one on each line. Unset: the checkpoint's."},
       multi_label_flag(options.common.dataset),
       exif_rotation_flag(options.common),
       stall_timeout_flag(options.common.devices.stall_timeout_secs),
       {"clone_on_cpu", ignored(""), "No effect: exporting uses no GPU."}}};
  return {exporting, model_flags(options.common, "eval_image_size")};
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
