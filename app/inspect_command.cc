#include "app/commands.h"
#include "base/error.h"
#include "base/text.h"
#include "io/text/labels.h"
#include "run/flags/help.h"
#include "run/flags/parser.h"
#include "run/options/config_settings.h"
#include "tools/inspect/inspect.h"

namespace tic {
namespace {

constexpr std::string_view kInspectIntroduction =
    R"(Describes a model, a checkpoint or a dataset. With no flags, it lists the models.

Usage: train_image_classifier inspect --flag=value ...

Examples:
  # Layers, shapes, parameters, multiply-adds and memory
  train_image_classifier inspect --model_name=mobilenet_v2 --batch_size=96

  # Tensors
  train_image_classifier inspect --checkpoint_path=runs/mobilenet_v1_025-1

  # Classes, examples, and each picture that cannot be read
  train_image_classifier inspect --dataset_dir=photos --validation_fraction=0

  # A sheet of augmented examples, with the flags of a run
  train_image_classifier inspect --preview_file=sheet.png --flagfile=runs/resnet50-1/flags.txt
)";

void refuse_others(const Flags& flags, const Settings& given) {
  for (const Setting& setting : given) {
    if (find_flag(flags, setting.name) != nullptr || setting.name == "recipe") continue;
    fail_usage("{}--{} is not a flag of this command, unless it is given --preview_file",
               setting.origin, setting.name);
  }
}

}  // namespace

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

void run_inspect(const Arguments& arguments) {
  InspectOptions options;
  const Flags flags = inspect_flags(options);
  if (answered_with_help(arguments, kInspectIntroduction, flags)) return;

  TrainOptions training;
  const Flags of_training = train_flags(training);
  Flags of_both = flags;
  of_both.insert(of_both.end(), of_training.begin(), of_training.end());
  const Settings given = parse_arguments(arguments, of_both);
  given.apply(flags);
  if (options.preview_file.empty()) {
    refuse_others(flags, given);
    with_config_settings(given, ConfigPart::kData).apply(flags);
    inspect(options);
  } else {
    with_config_settings(given, ConfigPart::kDataAndSteps).apply(of_training);
    preview(options, training);
  }
}

}  // namespace tic
