#include "app/commands.h"
#include "inference/inference_settings.h"
#include "inference/predict.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"
#include "run/options/worker_flags.h"

namespace tic {
namespace {

constexpr std::string_view kPredictIntroduction =
    R"(Prints the likeliest classes of each picture, or a detector's boxes. With no files or folders, or
with -, it reads a list of them from standard input.

Usage: train_image_classifier predict --checkpoint_path=PATH --flag=value ... FILE_OR_FOLDER ...

Examples:
  # With one of this program's runs
  train_image_classifier predict --checkpoint_path=runs/photos cat.jpg holiday/

  # A list of files, into a spreadsheet
  find . -name '*.jpg' | train_image_classifier predict --checkpoint_path=runs/photos --csv > out.csv
)";

}  // namespace

Flags predict_flags(PredictOptions& options) {
  const FlagGroup prediction{
      "Prediction",
      {{"checkpoint_path", path_or_url(options.checkpoint_path),
        "A checkpoint, or a folder, archive, URL or hf://owner/name. A flags.txt beside it "
        "supplies the flags of the model."},
       quantize_flag(options.common),
       {"moving_average_decay", number(options.moving_average_decay, kZeroToOne),
        "0 uses the plain weights, and any other value their moving averages. Unset: the averages, "
        "if the checkpoint has them."},
       {"labels_file", path(options.labels_file),
        "The names of the classes, one on each line, or a label map. Unset: those that come with "
        "the checkpoint."},
       multi_label_flag(options.common.dataset),
       exif_rotation_flag(options.common),
       batch_size_flag(options.common)}};
  const FlagGroup output{
      "Output",
      {{"top_k", number(options.format.top_k, kOneOrMore),
        "How many classes to print for each picture."},
       {"min_score", number(options.format.min_score),
        "The least score of the boxes that a detector prints."},
       {"draw_dir", path(options.draw_dir),
        "A folder for a copy of each picture, with its boxes or its class drawn on it. Unset: "
        "none."},
       {"json", boolean(options.format.json), "Prints a line of JSON for each picture."},
       {"logits", boolean(options.format.logits), "Adds every class's logit to that line."},
       {"embeddings", boolean(options.format.embeddings),
        "Adds the vector that the first head's last layer takes. Weights with no head give only "
        "that."},
       {"csv", boolean(options.format.csv),
        "Prints a header, and a row for each picture or box."}}};
  return {prediction, output, model_flags(options.common, "eval_image_size"),
          device_flags(options.common)};
}

void run_predict(const Arguments& arguments) {
  PredictOptions options;
  const Flags flags = predict_flags(options);
  if (answered_with_help(arguments, kPredictIntroduction, flags)) return;
  refuse_many_workers("predict", find_launch());
  const auto [given, inputs] = parse_with_operands(arguments, flags);
  given.apply(flags);  // So that a mistake in them comes before any download.
  with_run_settings(given).apply(flags);
  options.inputs = inputs;
  predict(options);
}

}  // namespace tic
