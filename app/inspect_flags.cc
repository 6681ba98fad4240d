#include "app/command_flags.h"
#include "base/text.h"
#include "io/text/labels.h"

namespace tic {

Flags inspect_flags(InspectOptions& options) {
  const FlagGroup inspection{
      "Inspection",
      {{"checkpoint_path", path_or_url(options.checkpoint_path),
        "A checkpoint whose tensors to list: a file, a folder, an archive, a URL or "
        "hf://owner/name."},
       {"num_classes", number(options.num_classes, {.low = 1, .high = kMaxClasses}),
        "The model's classes. Unset: the dataset's, or else 1001."},
       {"optimizer", choice(options.optimizer.name, optimizer_names()),
        "Whose slots count in the memory for training: " + join(optimizer_names(), ", ") + "."},
       {"preview_file", path(options.preview_file),
        "Writes a PNG sheet of the first batch, as training would see it, and describes nothing "
        "else. With it, inspect takes all of training's flags."},
       preprocessing_threads_flag(options.common),
       {"json", boolean(options.json), "Prints one JSON object instead of tables."}}};
  FlagGroup model = model_flags(options.common, "train_image_size");
  model.flags.front().help = "The model to describe. With no flags, inspect lists them.";
  return {inspection, data_flags(options.common), model};
}

}  // namespace tic
