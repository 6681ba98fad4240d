#include "app/command_flags.h"

namespace tic {

Flags predict_flags(PredictOptions& options) {
  const FlagGroup prediction{
      "Prediction",
      {{"checkpoint_path", path_or_url(options.checkpoint_path),
        "A checkpoint, or a folder, archive, URL or hf://owner/name. A flags.txt beside it "
        "supplies the flags of the model."},
       {"moving_average_decay", number(options.moving_average_decay, kZeroToOne),
        "0 uses the plain weights, and any other value their moving averages. Unset: the averages, "
        "if the checkpoint has them."},
       {"labels_file", path(options.labels_file),
        "The names of the classes, one on each line. Unset: those that come with the checkpoint."},
       exif_rotation_flag(options.common),
       batch_size_flag(options.common)}};
  const FlagGroup output{
      "Output",
      {{"top_k", number(options.top_k, kOneOrMore), "How many classes to print for each picture."},
       {"json", boolean(options.json), "Prints a line of JSON for each picture."},
       {"logits", boolean(options.logits), "Adds every class's logit to that line."},
       {"csv", boolean(options.csv), "Prints a header, and a row for each picture."}}};
  return {prediction, output, model_flags(options.common, "eval_image_size"),
          device_flags(options.common)};
}

}  // namespace tic
