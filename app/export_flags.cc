#include "app/export_flags.h"

#include "app/command_flags.h"

namespace tic {

Flags export_flags(ExportOptions& options) {
  const FlagGroup exporting{
      "Export",
      {{"checkpoint_path", path_or_url(options.checkpoint_path),
        "The weights: a checkpoint, or a folder, archive, URL or hf://owner/name. A flags.txt "
        "beside it supplies the flags of the model."},
       {"output_file", path(options.output_file), "The ONNX file to write."},
       {"moving_average_decay", number(options.moving_average_decay, kZeroToOne),
        "0 exports the plain weights, and any other value their moving averages. Unset: the "
        "averages, "
        "if the checkpoint has them."},
       {"labels_file", path(options.labels_file),
        "The class names for the metadata, one on each line. Unset: the checkpoint's."},
       exif_rotation_flag(options.common),
       stall_timeout_flag(options.common.devices.stall_timeout_secs),
       {"clone_on_cpu", ignored(""), "No effect: exporting uses no GPU."}}};
  return {exporting, model_flags(options.common, "eval_image_size")};
}

}  // namespace tic
