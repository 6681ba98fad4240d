#include "app/command_flags.h"
#include "app/commands.h"
#include "base/error.h"
#include "run/flags/parser.h"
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
    inspect(options);
  } else {
    given.apply(of_training);
    preview(options, training);
  }
}

}  // namespace tic
