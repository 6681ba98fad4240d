#include "app/command_flags.h"

namespace tic {

Flags eval_flags(EvalOptions& options) {
  const FlagGroup evaluation{
      "Evaluation",
      {{"checkpoint_path", path_or_url(options.checkpoint_path),
        "A checkpoint, or a folder, archive, URL or hf://owner/name. A flags.txt beside it "
        "supplies the flags of the model "
        "and the dataset."},
       {"eval_dir", path(options.eval_dir),
        "A folder, such as TRAIN_DIR/eval, for tables of each class and each example, for the "
        "report "
        "and for TensorBoard. Unset: none."},
       {"labels_file", path(options.labels_file),
        "The names of the checkpoint's classes, one on each line, to match the dataset's with. "
        "Unset: "
        "those that come with it."},
       {"max_num_batches", number(options.max_num_batches, kOneOrMore),
        "Stops after this many batches. Unset: scores every example."},
       {"follow", boolean(options.follow),
        "Scores each new checkpoint of the run in --checkpoint_path, up to its last step."},
       {"follow_timeout_secs", number(options.follow_timeout_secs, kZeroOrMore),
        "Stops following once none has come for so long."},
       {"moving_average_decay", number(options.moving_average_decay, kZeroToOne),
        "0 scores the plain weights, and any other value their moving averages. Unset: the "
        "averages, "
        "if the checkpoint has them."},
       {"json", boolean(options.json), "Prints one JSON object instead of Slim's two lines."}}};
  const std::vector<Flag> idle = {
      {"quantize", only("", "false", "quantized models are unsupported"), "Must be false."}};
  return {evaluation, data_flags(options.common), model_flags(options.common, "eval_image_size"),
          device_flags(options.common), idle_slim_flags() + idle};
}

}  // namespace tic
